#include "io/raster/geolocation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>

#include "core/error.h"
#include "io/netcdf/cf_variables.h"
#include "io/raster/raster.h"

namespace halocline::io {
namespace {

constexpr double kRadians = std::numbers::pi / 180;
/// The square of the radius of the sphere with the Earth's area, in square kilometres.
constexpr double kSteradian = 6371.007 * 6371.007;

const Companion* get_mapping(const CubeLayout& layout) {
  const auto found = std::ranges::find_if(
      layout.companions, [](const Companion& companion) { return is_grid_mapping(companion.variable.attributes); });
  return found == layout.companions.end() ? nullptr : &*found;
}

const Companion* pixel_coordinate(const CubeLayout& layout, Role role) {
  const auto found = std::ranges::find_if(layout.companions, [&](const Companion& companion) {
    return companion.variable.dimensions.size() == 2 && degrees_role(companion.variable) == role;
  });
  return found == layout.companions.end() ? nullptr : &*found;
}

std::vector<double> values_on(const CubeLayout& layout, const Companion& coordinate, const Box& box) {
  const Axis& rows = layout.axis(Role::y);
  const Axis& columns = layout.axis(Role::x);
  const bool rows_first = coordinate.variable.dimensions.front().name == rows.name;
  const Axis& slow = rows_first ? rows : columns;
  const Axis& fast = rows_first ? columns : rows;
  const Range ys{box.y0, box.y1};
  const Range xs{box.x0, box.x1};
  const Range across = rows_first ? xs : ys;
  std::vector<double> values(box.area());
  if (box.empty()) return values;
  coordinate.scan(slow.mirrored(rows_first ? ys : xs), [&](Range band, std::span<const double> stored) {
    for (Index step = band.first; step < band.last; ++step) {
      const Index i = slow.mirrored({step, step + 1}).first;
      for (Index j = across.first; j < across.last; ++j) {
        values[rows_first ? box.pixel_at(i, j) : box.pixel_at(j, i)] =
            stored[((step - band.first) * fast.size()) + fast.mirrored({j, j + 1}).first];
      }
    }
  });
  return values;
}

/// The distance between a cell's edges, which lie half way to its neighbours. A lone row or column has square cells.
double cell_size(const std::vector<double>& axis, Index index, const std::vector<double>& across) {
  if (axis.size() == 1) return across.size() == 1 ? 1 : across[1] - across[0];
  const Index before = std::max<Index>(0, index - 1);
  const Index after = std::min(std::ssize(axis) - 1, index + 1);
  return (axis[after] - axis[before]) / static_cast<double>(after - before);
}

}  // namespace

std::string get_crs(const CubeLayout& layout) {
  const Axis& y = layout.axis(Role::y);
  const Companion* mapping = get_mapping(layout);
  const bool rotated =
      y.attributes.text("standard_name") == "grid_latitude" ||
      (mapping != nullptr && mapping->variable.attributes.text("grid_mapping_name").contains("rotated"));
  if (layout.grid().geographic && !rotated) return kLonLat;
  if (mapping == nullptr || !y.type) return "";
  return gdal().get_crs(mapping->variable.attributes, y.attributes.text("units"));
}

bool is_curvilinear(const CubeLayout& layout) {
  return pixel_coordinate(layout, Role::y) != nullptr && pixel_coordinate(layout, Role::x) != nullptr;
}

Points compute_centres(const CubeLayout& layout, const Box& box, const std::string& crs) {
  Points points;
  std::string from = get_crs(layout);
  if (from != crs && is_curvilinear(layout)) {
    from = kLonLat;
    points = {values_on(layout, *pixel_coordinate(layout, Role::x), box),
              values_on(layout, *pixel_coordinate(layout, Role::y), box)};
  } else if (from == crs || !from.empty()) {
    const auto columns = std::span(layout.axis(Role::x).values).subspan(box.x0, box.width());
    for (Index y = box.y0; y < box.y1; ++y) {
      points.x.insert(points.x.end(), columns.begin(), columns.end());
      points.y.insert(points.y.end(), columns.size(), layout.axis(Role::y).values[y]);
    }
  }
  if (from != crs && !points.x.empty()) gdal().transform(from, crs, points);
  return points;
}

Bounds on_axes(const CubeLayout& layout, const Bounds& degrees, const std::string& file) {
  const std::string crs = get_crs(layout);
  if (crs == kLonLat) return degrees;
  if (!is_curvilinear(layout)) {
    if (crs.empty()) fail("{} does not say where its pixels are, so --bbox cannot cut it", file);
    return gdal().transform(kLonLat, crs, degrees);
  }
  const Grid grid = layout.grid();
  Bounds found = Bounds::none();
  for (const Box& band : make_bands(grid.box())) {
    const Points centres = compute_centres(layout, band, kLonLat);
    for (Index pixel = 0; pixel < band.area(); ++pixel) {
      if (degrees.holds_degrees(centres.y[pixel], centres.x[pixel]))
        found.include(grid.y[band.get_y(pixel)], grid.x[band.get_x(pixel)]);
    }
  }
  return found;
}

std::vector<double> compute_areas(const CubeLayout& layout, const Box& box) {
  const Grid grid = layout.grid();
  const Box around = box.grown(1).intersect(grid.box());
  const bool measured = !grid.geographic && grid.y.size() > 1 && grid.x.size() > 1 && !box.empty();
  const Points centres = measured ? compute_centres(layout, around, kLonLat) : Points();
  // The step from one pixel's centre to another's, on the unit sphere.
  const auto chord = [&](Index from, Index to, Index pixels) {
    std::array<double, 3> step{};
    for (const auto& [pixel, sign] : {std::pair{from, -1.0}, {to, 1.0}}) {
      const double latitude = centres.y[pixel] * kRadians;
      const double longitude = centres.x[pixel] * kRadians;
      const double share = sign / static_cast<double>(pixels);
      step[0] += share * std::cos(latitude) * std::cos(longitude);
      step[1] += share * std::cos(latitude) * std::sin(longitude);
      step[2] += share * std::sin(latitude);
    }
    return step;
  };
  std::vector<double> areas;
  for (Index y = box.y0; y < box.y1; ++y) {
    const double height = cell_size(grid.y, y, grid.x) *
                          (grid.geographic ? std::cos(grid.y[y] * kRadians) * kRadians * kRadians * kSteradian : 1e-6);
    for (Index x = box.x0; x < box.x1; ++x) {
      if (centres.x.empty()) {
        areas.push_back(height * cell_size(grid.x, x, grid.y));
        continue;
      }
      const Box near = Box{y, y + 1, x, x + 1}.grown(1).intersect(around);
      const auto a = chord(around.pixel_at(near.y0, x), around.pixel_at(near.y1 - 1, x), near.height() - 1);
      const auto b = chord(around.pixel_at(y, near.x0), around.pixel_at(y, near.x1 - 1), near.width() - 1);
      const double area =
          std::hypot((a[1] * b[2]) - (a[2] * b[1]), (a[2] * b[0]) - (a[0] * b[2]), (a[0] * b[1]) - (a[1] * b[0]));
      areas.push_back(std::isfinite(area) ? area * kSteradian : 0);
    }
  }
  return areas;
}

}  // namespace halocline::io
