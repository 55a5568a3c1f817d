#include "io/dineof/dineof_array.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/fs/paths.h"

namespace halocline::io {
namespace {

/// Anything larger is a fill value that the file does not declare.
constexpr double kMaxValue = 1e15;
constexpr Index kMaxCells = Index{1} << 48;

void inflate_file(const std::filesystem::path& source, const std::filesystem::path& target) {
  require_readable_file(source);
  std::unique_ptr<gzFile_s, decltype(&gzclose)> packed(gzopen(source.c_str(), "rb"), &gzclose);
  std::ofstream plain(target, std::ios::binary);
  std::vector<char> bytes(1U << 20U);
  int count = 0;
  while ((count = gzread(packed.get(), bytes.data(), static_cast<unsigned>(bytes.size()))) > 0)
    plain.write(bytes.data(), count);
  if (count < 0 || gzclose(packed.release()) != Z_OK)
    fail("{} is damaged or cut short; copy it again", source.string());
  if (!plain.flush())
    fail("cannot inflate {} into {}: {}", source.string(), target.parent_path().string(), system_cause());
}

/// DINEOF knows no valid range, and has a fill value of its own for files that give none.
Packing dineof_packing(NumberType type, Attributes attributes) {
  for (const char* name : {"valid_range", "valid_min", "valid_max"}) attributes.erase(name);
  Packing packing = Packing::of(type, attributes);
  if (!attributes.has("_FillValue") && !attributes.has("missing_value")) packing.missing.push_back(-kDineofFill);
  if (packing.scale == 1 && packing.offset == 0) packing.missing.push_back(kDineofFill);
  packing.stored_range = {-kMaxValue, kMaxValue};

  return packing;
}

Variable find_variable(const NetcdfFile& file, const std::string& name) {
  std::vector<std::string> names;
  for (const Variable& variable : file.variables()) {
    if (variable.type && variable.path == name) return variable;
    if (variable.type) names.push_back(variable.path);
  }
  fail("{} has no variable '{}'; {}", file.name(), name, suggestion(name, names));
}

}  // namespace

DineofArray::DineofArray(const mpi::Communicator& world, std::string_view text, const std::filesystem::path& directory)
    : name_(text) {
  const DineofName name = DineofName::parse(text);
  std::filesystem::path path = name.file;
  if (name.file.extension() == ".gz") {
    path = inflated_.emplace(world, directory / (name.file.stem().string() + ".inflated"), std::span(&name.file, 1))
               .path();
    world.run_and_propagate_errors([&] {
      if (world.is_root()) inflate_file(name.file, path);
    });
  }
  world.run_and_propagate_errors([&] { open(path, name); });
}

void DineofArray::open(const std::filesystem::path& path, const DineofName& name) {
  std::vector<Index> shape;
  if (name.is_netcdf()) {
    variable_ = find_variable(netcdf_.emplace(NetcdfFile::open(path)), name.variable);
    shape = variable_.shape();
    std::ranges::reverse(shape);
  } else {
    const GherReader& file = gher_.emplace(path, name.file.string());
    shape.assign(file.shape().begin(), file.shape().end());
    variable_.attributes.set("_FillValue", std::vector{file.fill_value()});
  }
  packing_ = dineof_packing(variable_.type.value_or(NumberType::float64), variable_.attributes);
  shape.resize(std::max<std::size_t>(3, shape.size()), 1);
  ranges_ = name.ranges(shape);
  Index room = kMaxCells;
  for (const Range& range : ranges_) {
    if (range.size() == 0) fail("{} is empty", name_);
    room /= range.size();
    if (room == 0) fail("{} claims over {} values, which is absurd", name_, kMaxCells);
  }
  while (ranges_[layer_axis_].size() == 1 && layer_axis_ + 1 < ranges_.size()) ++layer_axis_;
}

Index DineofArray::layers() const {
  Index count = 1;
  for (const Range& range : std::span(ranges_).subspan(2)) count *= range.size();
  return count;
}

std::array<Index, 2> DineofArray::chunk() const {
  const auto length = [&](std::size_t axis) {
    return axis < variable_.chunks.size() ? variable_.chunks.rbegin()[axis] : 1;
  };
  return {length(layer_axis_), length(1)};
}

std::span<const std::byte> DineofArray::read_stored(Range layers, const Box& part) {
  const Index layer_bytes = part.area() * get_size(packing_.stored_type);
  buffer_.resize(std::max(std::ssize(buffer_), ceil_div(layers.size() * layer_bytes, bytes_of<double>)));
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(buffer_));
  for (Index layer = layers.first; layer < layers.last;) {
    std::vector<Index> start = {ranges_[0].first + part.x0, ranges_[1].first + part.y0};
    for (Index rest = layer; const Range& range : std::span(ranges_).subspan(2))
      start.push_back(range.first + (std::exchange(rest, rest / range.size()) % range.size()));
    std::vector<Index> count = {part.width(), part.height()};
    count.resize(start.size(), 1);
    const Index run = count[layer_axis_] =
        std::min(layers.last - layer, ranges_[layer_axis_].last - start[layer_axis_]);
    if (gher_) {
      for (Index row = 0; row < run * part.height(); ++row) {
        const Index y = ((start[2] + (row / part.height())) * gher_->shape()[1]) + start[1] + (row % part.height());
        gher_->read((y * gher_->shape()[0]) + start[0], std::span(buffer_).subspan(row * part.width(), part.width()));
      }
    } else if (netcdf_) {
      for (std::vector<Index>* list : {&start, &count}) {
        list->resize(variable_.dimensions.size());
        std::ranges::reverse(*list);
      }
      netcdf_->read(variable_, start, count, bytes.subspan((layer - layers.first) * layer_bytes, run * layer_bytes));
    }
    layer += run;
  }
  return bytes;
}

void DineofArray::decode(std::span<const std::byte> stored, const Packing& packing, std::span<double> values) const {
  with_type(packing.stored_type, [&]<class T>(T number) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&number, &stored[i * sizeof(T)], sizeof(T));
      values[i] = static_cast<double>(number);
    }
  });
  packing.decode(values);
}

void DineofArray::scan(Range layers, const Box& part,
                       const std::function<void(Index, Index, std::span<const double>)>& take) {
  const std::span<const std::byte> stored = read_stored(layers, part);
  const Index row_bytes = part.width() * get_size(packing_.stored_type);
  parallel_for(layers.size(), [&](Index layer) {
    std::vector<double> values(part.width());
    for (Index y = part.y0; y < part.y1; ++y) {
      decode(stored.subspan(((layer * part.height()) + y - part.y0) * row_bytes), packing_, values);
      take(layers.first + layer, y, values);
    }
  });
}

std::vector<double> DineofArray::read_plain(Range layers, const Box& part) {
  constexpr Index kMaxValues = Index{1} << 31;
  if (layers.size() * part.area() > kMaxValues)
    fail("{} has over {} values, which is too many here", name_, kMaxValues);
  Packing plain = packing_;
  plain.missing.clear();
  plain.stored_range = {};
  std::vector<double> values(layers.size() * part.area());
  decode(read_stored(layers, part), plain, values);
  return values;
}

}  // namespace halocline::io
