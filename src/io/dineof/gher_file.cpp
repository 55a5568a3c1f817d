#include "io/dineof/gher_file.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/error.h"
#include "io/fs/paths.h"

namespace halocline::io {
namespace {

/// Ten empty records come first, and each record stands between two markers that give its length.
constexpr Index kMarkerBytes = 4;
constexpr Index kLeadingMarkers = 20;
constexpr std::int32_t kHeaderBytes = 24;
constexpr Index kFirstRecord = ((kLeadingMarkers + 2) * kMarkerBytes) + kHeaderBytes;
constexpr std::int32_t kRecordValues = 10'485'760;
/// The size of such a file does not bound them.
constexpr Index kMaxLinearValues = Index{1} << 31;

/// To big-endian, or back.
template <class T>
T swapped(T value) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  return std::endian::native == std::endian::big ? value : std::bit_cast<T>(std::byteswap(std::bit_cast<Bits>(value)));
}

template <class T>
std::vector<T> read_numbers(std::istream& file, Index count) {
  std::vector<T> numbers(count);
  file.read(reinterpret_cast<char*>(numbers.data()), count * bytes_of<T>);
  std::ranges::transform(numbers, numbers.begin(), swapped<T>);
  return numbers;
}

template <class T>
void write_numbers(std::ostream& file, std::vector<T> numbers) {
  std::ranges::transform(numbers, numbers.begin(), swapped<T>);
  file.write(reinterpret_cast<const char*>(numbers.data()), std::ssize(numbers) * bytes_of<T>);
}

void write_marker(std::ostream& file, Index values) {
  write_numbers<std::int32_t>(file, {static_cast<std::int32_t>(values * bytes_of<double>)});
}

}  // namespace

GherReader::GherReader(const std::filesystem::path& path, std::string shown_name)
    : name_(std::move(shown_name)), file_(path, std::ios::binary) {
  require_readable_file(path);
  const std::vector<std::int32_t> markers = read_numbers<std::int32_t>(file_, kLeadingMarkers + 1);
  const std::vector<std::int32_t> header = read_numbers<std::int32_t>(file_, 5);
  fill_value_ = read_numbers<float>(file_, 1).front();
  shape_ = {std::abs(Index{header[0]}), std::abs(Index{header[1]}), std::abs(Index{header[2]})};
  value_bytes_ = header[3];
  record_values_ = header[4];
  if (!file_ || std::ranges::count(markers, 0) != kLeadingMarkers || markers.back() != kHeaderBytes ||
      (value_bytes_ != 4 && value_bytes_ != 8) || record_values_ < 1 || std::ranges::contains(shape_, 0)) {
    fail("{0} is not a big-endian GHER file; for netCDF, write {0}#VARIABLE", name_);
  }
  if (std::min({header[0], header[1], header[2]}) < 0) {
    if (shape_[0] * shape_[1] > kMaxLinearValues / shape_[2])
      fail("{} describes a linear field past the limit of 2^31 values", name_);
    linear_.resize(4);
  }
  const auto size = static_cast<Index>(std::filesystem::file_size(path));
  const bool fits = !linear_.empty() || shape_[0] * shape_[1] <= size / shape_[2];
  if (!fits || get_offset((linear_.empty() ? shape_[0] * shape_[1] * shape_[2] : 4) - 1) + value_bytes_ > size)
    fail("{} is cut short: it should hold {} x {} x {} values; copy it again", name_, shape_[0], shape_[1], shape_[2]);
  read_stored(0, linear_);
}

Index GherReader::get_offset(Index position) const {
  return kFirstRecord + kMarkerBytes + (position / record_values_ * 2 * kMarkerBytes) + (position * value_bytes_);
}

void GherReader::read_stored(Index first, std::span<double> values) {
  while (!values.empty()) {
    const Index count = std::min(std::ssize(values), record_values_ - (first % record_values_));
    file_.seekg(get_offset(first));
    if (value_bytes_ == 4) {
      std::ranges::copy(read_numbers<float>(file_, count), values.begin());
    } else {
      std::ranges::copy(read_numbers<double>(file_, count), values.begin());
    }
    if (!file_) fail("cannot read {}: {}", name_, system_cause());
    first += count;
    values = values.subspan(count);
  }
}

void GherReader::read(Index first, std::span<double> values) {
  if (linear_.empty()) return read_stored(first, values);
  for (double& value : values) {
    value = linear_[0];
    for (Index axis = 0, rest = first++; axis < 3; rest /= shape_[axis++])
      value += linear_[axis + 1] * static_cast<double>(rest % shape_[axis]);
  }
}

GherWriter::GherWriter(const std::filesystem::path& path, std::string shown_name, const std::array<Index, 3>& shape,
                       float fill_value)
    : name_(std::move(shown_name)), file_(path, std::ios::binary), unwritten_(shape[0] * shape[1] * shape[2]) {
  std::vector<std::int32_t> header(kLeadingMarkers);
  header.push_back(kHeaderBytes);
  for (const Index length : shape) header.push_back(static_cast<std::int32_t>(length));
  header.insert(header.end(), {sizeof(double), kRecordValues, std::bit_cast<std::int32_t>(fill_value), kHeaderBytes});
  write_numbers(file_, header);
  start_record();
}

/// The last record is never a full one, so it may be empty.
void GherWriter::start_record() {
  room_in_record_ = record_values_ = std::min<Index>(unwritten_, kRecordValues);
  write_marker(file_, record_values_);
}

void GherWriter::append(std::span<const double> values) {
  while (!values.empty() && room_in_record_ > 0) {
    const Index count = std::min(std::ssize(values), room_in_record_);
    write_numbers<double>(file_, {values.begin(), values.begin() + count});
    values = values.subspan(count);
    unwritten_ -= count;
    room_in_record_ -= count;
    if (room_in_record_ > 0 || record_values_ < kRecordValues) continue;
    write_marker(file_, record_values_);
    start_record();
  }
  check();
}

void GherWriter::close() {
  write_marker(file_, record_values_);
  file_.close();
  check();
}

void GherWriter::check() const {
  if (!file_) fail("cannot write {}: {}", name_, system_cause());
}

}  // namespace halocline::io
