#include "io/raster/raster.h"

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include "core/error.h"

namespace halocline::io {

Axis index_axis(const std::string& file, const std::string& name, Role role, Index length) {
  if (length == 0) fail("the axis '{}' of {} is empty", name, file);
  if (length > kMaxAxisLength)
    fail("{} claims {} values on the axis '{}'; the limit is {}", file, length, name, kMaxAxisLength);
  Axis axis{name, role, std::vector<double>(length), false, std::nullopt, {}};
  for (Index i = 0; i < length; ++i) axis.values[i] = static_cast<double>(i);
  return axis;
}

void require_sane_size(const std::string& file, Index records, Index height, Index width) {
  constexpr double kMaxCells = 1e13;
  const double pixels = static_cast<double>(height) * static_cast<double>(width);
  if (pixels > kMaxPixels) fail("{} claims {} x {} pixels; the limit is {}", file, height, width, kMaxPixels);
  if (pixels * static_cast<double>(records) > kMaxCells)
    fail("{} claims {} dates of {} x {} pixels; the limit is {:g} cells", file, records, height, width, kMaxCells);
}

Quantity RasterHeader::find_quantity() const {
  return halocline::find_quantity({name, attributes.text("standard_name"), attributes.text("long_name"),
                                   attributes.text("units"), std::filesystem::path(file).filename()});
}

std::array<Index, 3> RasterHeader::block_shape() const {
  constexpr Index kBlockCells = Index{1} << 20;
  const std::array<Index, 3> shape = {records(), box().height(), box().width()};
  std::array<Index, 3> size = chunk;
  for (std::size_t axis = 3; axis-- > 0;) {
    const Index chunks = std::max<Index>(1, kBlockCells / (size[0] * size[1] * size[2]));
    size[axis] = std::min(shape[axis], size[axis] * chunks);
  }
  return size;
}

std::vector<Block> RasterHeader::blocks(const Block& part) const {
  const std::array<Index, 3> size = block_shape();
  // Chunks are counted from the start of the file's own order.
  const auto cut = [&](Role role, Range requested) {
    const Axis& axis = layout.axis(role);
    const auto stored = [&](Range range) { return role == Role::time ? range : axis.mirrored(range); };
    const Index step = size.at(std::to_underlying(role));
    const auto [first, last] = stored(requested);
    std::vector<Range> pieces;
    for (Index at = first - (first % step); at < last; at += step)
      pieces.push_back(stored({std::max(first, at), std::min(last, at + step)}));
    return pieces;
  };
  std::vector<Block> blocks;
  for (const Range some_records : cut(Role::time, part.records)) {
    for (const Range rows : cut(Role::y, {part.box.y0, part.box.y1})) {
      for (const Range columns : cut(Role::x, {part.box.x0, part.box.x1}))
        blocks.push_back({some_records, {rows.first, rows.last, columns.first, columns.last}});
    }
  }
  return blocks;
}

std::vector<double> Raster::decoded(Index record, const Box& box) const {
  const RawBlock raw = read({{record, record + 1}, box});
  std::vector<double> values(box.area());
  for (Index y = box.y0; y < box.y1; ++y)
    raw.row(record, y, std::span(values).subspan(box.pixel_at(y, box.x0), box.width()));
  header_.packing.decode(values);
  return values;
}

std::vector<Box> make_bands(const Box& box) {
  constexpr Index kBandPixels = Index{1} << 19;
  std::vector<Box> bands;
  const Index height = ceil_div(kBandPixels, std::max<Index>(1, box.width()));
  for (Index y = box.y0; y < box.y1; y += height) bands.push_back({y, std::min(box.y1, y + height), box.x0, box.x1});
  return bands;
}

}  // namespace halocline::io
