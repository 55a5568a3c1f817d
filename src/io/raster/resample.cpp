#include "io/raster/resample.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/error.h"
#include "decomposition/grid/slabs.h"
#include "io/raster/geolocation.h"

namespace halocline::io {
namespace {

std::vector<Index> nearest_along(const RasterHeader& from, const RasterHeader& to, Role role, Range part) {
  const Axis& source = from.layout.axis(role);
  const Axis& target = to.layout.axis(role);
  if (source.type && target.type) {
    return nearest_indices(source.values, std::span(target.values).subspan(part.first, part.size()),
                           role == Role::x && to.layout.grid().geographic);
  }
  if (from.box() != to.box()) {
    fail("{} has {} x {} pixels and no coordinates to place them by, but {} has {} x {}", from.file,
         from.box().height(), from.box().width(), to.file, to.box().height(), to.box().width());
  }
  // Without coordinates, the two files are taken to be stored alike.
  std::vector<Index> indices = dates_in(part);
  for (Index& index : indices) index = source.descending == target.descending ? index : target.size() - 1 - index;
  return indices;
}

}  // namespace

std::vector<Index> nearest_pixels(const RasterHeader& from, const RasterHeader& to, const Box& box) {
  const auto pixel_at = [&](Index y, Index x) { return y < 0 || x < 0 ? -1 : from.box().pixel_at(y, x); };
  std::vector<Index> pixels;
  const std::string crs = get_crs(from.layout);
  const Points centres = crs.empty() || crs == get_crs(to.layout) ? Points() : compute_centres(to.layout, box, crs);
  if (!centres.x.empty()) {
    const Grid grid = from.layout.grid();
    const std::vector<Index> rows = nearest_indices(grid.y, centres.y, false);
    const std::vector<Index> columns = nearest_indices(grid.x, centres.x, grid.geographic);
    for (std::size_t i = 0; i < rows.size(); ++i) pixels.push_back(pixel_at(rows[i], columns[i]));
    return pixels;
  }
  if (box.empty()) return pixels;
  const std::vector<Index> columns = nearest_along(from, to, Role::x, {box.x0, box.x1});
  for (const Index y : nearest_along(from, to, Role::y, {box.y0, box.y1})) {
    for (const Index x : columns) pixels.push_back(pixel_at(y, x));
  }
  return pixels;
}

std::vector<double> values_at(const Raster& raster, std::span<const Index> pixels) {
  const Box grid = raster.header().box();
  std::vector<std::pair<Index, Index>> requested;
  Box around{grid.y1, 0, grid.x1, 0};
  for (Index i = 0; i < std::ssize(pixels); ++i) {
    if (pixels[i] < 0) continue;
    requested.emplace_back(pixels[i], i);
    const Index y = grid.get_y(pixels[i]);
    const Index x = grid.get_x(pixels[i]);
    around = {std::min(around.y0, y), std::max(around.y1, y + 1), std::min(around.x0, x), std::max(around.x1, x + 1)};
  }
  std::vector<double> values(pixels.size(), NAN);
  if (requested.empty()) return values;
  if (!std::ranges::is_sorted(requested)) std::ranges::sort(requested);
  for (const auto& [records, box] : raster.header().blocks({{0, 1}, around})) {
    const std::vector<double> block = raster.decoded(0, box);
    for (Index y = box.y0; y < box.y1; ++y) {
      const Index first = grid.pixel_at(y, box.x0);
      for (auto at = std::ranges::lower_bound(requested, std::pair(first, Index{0}));
           at != requested.end() && at->first < first + box.width(); ++at) {
        values[at->second] = block[box.pixel_at(y, box.x0) + at->first - first];
      }
    }
  }
  return values;
}

}  // namespace halocline::io
