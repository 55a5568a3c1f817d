#include "io/netcdf/classic_size.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <memory>
#include <spanstream>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "io/netcdf/number_type.h"

namespace halocline::io {
namespace {

/// Walks a header, as the netCDF file format specification lays it out. Sizes are doubles, which cannot overflow.
class Header {
 public:
  Header(const std::filesystem::path& path, std::span<const char> image)
      : path_(path),
        bytes_(image.empty() ? std::unique_ptr<std::istream>(std::make_unique<std::ifstream>(path, std::ios::binary))
                             : std::make_unique<std::ispanstream>(image)),
        file_size_(static_cast<double>(std::filesystem::file_size(path))) {
    std::array<char, 4> magic{};
    bytes_->read(magic.data(), magic.size());
    if (std::string_view(magic.data(), 3) == "CDF") version_ = static_cast<unsigned char>(magic[3]);
  }

  [[nodiscard]] bool is_classic() const { return version_ == 1 || version_ == 2 || version_ == 5; }

  double word() { return big_endian(4); }
  double count() { return big_endian(version_ == 5 ? 8 : 4); }
  double offset() { return big_endian(version_ == 1 ? 4 : 8); }
  double type_size() {
    const double type = word();
    if (type < 1 || type > 11) damaged();
    return type == 2 ? 1 : static_cast<double>(get_size(static_cast<NumberType>(static_cast<int>(type))));
  }
  Index length() { return fitting(count()); }
  Index list_length() {
    word();
    return length();
  }
  void skip_name() { skip(count()); }
  void skip_attributes() {
    for (Index left = list_length(); left > 0; --left) {
      skip_name();
      const double size = type_size();
      skip(size * count());
    }
  }

  /// Returns the argument, if the file has that many bytes.
  [[nodiscard]] Index fitting(double bytes) const {
    if (bytes <= file_size_) return static_cast<Index>(bytes);
    fail("{} is cut short: it has {:.0f} bytes, and its header needs {:.0f}; copy or download it again", path_.string(),
         file_size_, bytes);
  }
  [[noreturn]] void damaged() const {
    fail("{} is damaged or cut short in its header; copy or download it again", path_.string());
  }

 private:
  double big_endian(int bytes) {
    double value = 0;
    for (; bytes > 0; --bytes) value = (value * 256) + bytes_->get();
    if (!*bytes_) damaged();
    return value;
  }
  void skip(double bytes) { bytes_->ignore(round_up(fitting(bytes), 4)); }

  std::filesystem::path path_;
  std::unique_ptr<std::istream> bytes_;
  double file_size_;
  int version_ = 0;
};

}  // namespace

void require_whole_classic_file(const std::filesystem::path& path, std::span<const char> image) {
  Header header(path, image);
  if (!header.is_classic()) return;
  const double records = header.count();
  std::vector<double> lengths;
  for (Index left = header.list_length(); left > 0; --left) {
    header.skip_name();
    lengths.push_back(header.count());
  }
  header.skip_attributes();

  double fixed_end = 0;
  double first_record_end = 0;
  std::vector<double> record_parts;
  for (Index left = header.list_length(); left > 0; --left) {
    header.skip_name();
    double bytes = 1;
    bool has_records = false;
    for (Index rank = header.length(); rank > 0; --rank) {
      const Index dimension = header.length();
      if (dimension >= std::ssize(lengths)) header.damaged();
      has_records = has_records || lengths[dimension] == 0;
      bytes *= std::max(1.0, lengths[dimension]);
    }
    header.skip_attributes();
    bytes *= header.type_size();
    header.count();
    double& end = has_records ? first_record_end : fixed_end;
    end = std::max(end, header.offset() + bytes);
    if (has_records) record_parts.push_back(bytes);
  }
  // A lone record variable is not padded.
  double record_size = 0;
  for (const double bytes : record_parts) record_size += record_parts.size() == 1 ? bytes : 4 * std::ceil(bytes / 4);
  std::ignore = header.fitting(std::max(fixed_end, records > 0 ? first_record_end + ((records - 1) * record_size) : 0));
}

}  // namespace halocline::io
