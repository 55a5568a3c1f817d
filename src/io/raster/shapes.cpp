#include "io/raster/shapes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "core/text.h"
#include "io/fs/paths.h"
#include "io/raster/geolocation.h"

namespace halocline::io {

bool is_shape_file(const std::filesystem::path& path) {
  constexpr std::array kEndings = {".shp", ".geojson", ".json", ".gpkg", ".zip"};
  return std::ranges::contains(kEndings, lowercase(path.extension().string()));
}

Shapes::Shapes(const std::string& source, const CubeLayout& layout, Range rows) {
  const VariablePath path = VariablePath::parse(source);
  require_readable_file(path.file);
  const Grid grid = layout.grid();
  std::string crs = get_crs(layout);
  if (crs != kLonLat && is_curvilinear(layout)) {
    crs = kLonLat;
    const Box part{rows.first, rows.last, 0, grid.box().x1};
    Points centres = compute_centres(layout, part, crs);
    for (Index pixel = 0; pixel < part.area(); ++pixel) {
      if (!std::isnan(centres.y[pixel] + centres.x[pixel]))
        lines_.push_back({centres.y[pixel], grid.box().pixel_at(rows.first, 0) + pixel, {pixel, pixel + 1}});
    }
    xs_ = std::move(centres.x);
    std::ranges::sort(lines_, {}, &Line::y);
  } else {
    xs_ = grid.x;
    for (Index y = rows.first; y < rows.last; ++y)
      lines_.push_back({grid.y[y], grid.box().pixel_at(y, 0), {0, grid.box().x1}});
  }
  longitudes_ = crs == kLonLat;
  shapes_ = gdal().read_shapes(path.file, path.variable, crs);
}

void Shapes::cover(const Shape& shape, const std::function<void(Index)>& mark) const {
  const auto line_at = [&](double y) { return std::ranges::lower_bound(lines_, y, {}, &Line::y) - lines_.begin(); };
  for (const Polygon& polygon : shape.polygons) {
    // A point is inside if an odd number of edges cross its line to the west of it.
    std::vector<std::pair<Index, double>> crossings;
    for (const auto& [x, y] : polygon) {
      for (std::size_t to = 0, from = x.size() - 1; to < x.size(); from = to++) {
        if (!std::isfinite(x[from] + x[to] + y[from] + y[to])) continue;
        const Range crossed{line_at(std::min(y[from], y[to])), line_at(std::max(y[from], y[to]))};
        for (Index line = crossed.first; line < crossed.last; ++line) {
          const double at = std::lerp(x[from], x[to], (lines_[line].y - y[from]) / (y[to] - y[from]));
          crossings.emplace_back(line, at);
          if (!longitudes_) continue;
          crossings.emplace_back(line, at - 360);
          crossings.emplace_back(line, at + 360);
        }
      }
    }
    std::ranges::sort(crossings);
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
      const Line& line = lines_[crossings[i].first];
      const auto xs = std::span(xs_).subspan(line.xs.first, line.xs.size());
      const auto last = std::ranges::lower_bound(xs, crossings[i + 1].second);
      for (auto x = std::ranges::lower_bound(xs, crossings[i].second); x < last; ++x)
        mark(line.first_pixel + (x - xs.begin()));
    }
  }
}

}  // namespace halocline::io
