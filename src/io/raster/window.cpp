#include "io/raster/window.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "decomposition/grid/slabs.h"

namespace halocline::io {
namespace {

/// Forgives the rounding of a centre that is meant to lie on the edge of the box.
double compute_slack(const std::vector<double>& axis) { return axis.size() > 1 ? (axis[1] - axis[0]) / 200 : 1e-5; }

Range between(const std::vector<double>& axis, double lowest, double highest) {
  return {std::ranges::lower_bound(axis, lowest - compute_slack(axis)) - axis.begin(),
          std::ranges::upper_bound(axis, highest + compute_slack(axis)) - axis.begin()};
}

/// A region's longitudes, sorted modulo 360, have their widest gap in the middle if it spans the seam.
std::optional<Bounds> around_the_seam(const std::vector<double>& longitudes) {
  const double at_seam = longitudes.front() + 360 - longitudes.back();
  for (std::size_t i = 1; i < longitudes.size(); ++i) {
    const double gap = longitudes[i] - longitudes[i - 1];
    if (at_seam > 0 && gap > 10 * at_seam) return Bounds{longitudes[i], -91, longitudes[i - 1], 91};
  }
  return std::nullopt;
}

/// The columns from west to east, and their longitudes.
std::pair<std::vector<Index>, std::vector<double>> eastward(const std::vector<double>& axis, const Bounds& bounds) {
  const double slack = compute_slack(axis);
  std::vector<Index> columns;
  std::vector<double> longitudes;
  const double first_turn = std::floor((bounds.west - axis.back()) / 360);
  for (const double turn : {first_turn, first_turn + 1, first_turn + 2}) {
    const double shift = 360 * turn;
    for (const Index column :
         dates_in(between(axis, bounds.west - shift, bounds.west + bounds.degrees_wide() - shift))) {
      // Some global grids repeat a column at the seam.
      const double longitude = axis[column] + shift;
      if (!columns.empty() && (longitude < longitudes.back() + slack || longitude > longitudes.front() + 360 - slack))
        continue;
      columns.push_back(column);
      longitudes.push_back(longitude);
    }
  }
  if (columns.empty()) return {};
  // Stay with the file's own numbers at the west end, or else at the east end.
  const std::size_t anchor =
      longitudes.back() - longitudes.front() + axis[columns.front()] > 360 ? columns.size() - 1 : 0;
  const double anchor_shift = longitudes[anchor] - axis[columns[anchor]];
  for (std::size_t i = 0; i < columns.size(); ++i)
    longitudes[i] = axis[columns[i]] + (360 * std::round((longitudes[i] - axis[columns[i]] - anchor_shift) / 360));
  return {columns, longitudes};
}

/// Keeps these ascending indices of one axis, in the axis and in the companions that lie on it.
void keep(CubeLayout& layout, Role role, std::vector<Index> indices) {
  Axis& axis = layout.axis(role);
  const Index length = axis.size();
  std::vector<double> values;
  values.reserve(indices.size());
  for (const Index index : indices) values.push_back(axis.values[index]);
  axis.values = std::move(values);
  if (axis.descending) {
    std::ranges::reverse(indices);
    for (Index& index : indices) index = length - 1 - index;
  }
  for (Companion& companion : layout.companions) companion = companion.keeping(axis.name, indices);
}

}  // namespace

Window Window::of(const CubeLayout& whole, const std::optional<Bounds>& bounds) {
  const Grid grid = whole.grid();
  Window window{.rows = {0, std::ssize(grid.y)}, .columns = {{0, std::ssize(grid.x)}}, .layout = whole};
  const std::optional<Bounds> requested = !bounds && grid.geographic ? around_the_seam(grid.x) : bounds;
  if (!requested) return window;

  window.rows = between(grid.y, requested->south, requested->north);
  window.columns.clear();
  if (window.rows.size() == 0) return window;
  auto [columns, longitudes] =
      grid.geographic ? eastward(grid.x, *requested)
                      : std::pair(dates_in(between(grid.x, requested->west, requested->east)), std::vector<double>());
  for (const Index column : columns) {
    if (window.columns.empty() || window.columns.back().last != column) window.columns.push_back({column, column});
    ++window.columns.back().last;
  }
  keep(window.layout, Role::y, dates_in(window.rows));
  keep(window.layout, Role::x, columns);
  if (window.columns.size() > 1) {
    window.layout.axis(Role::x).values = std::move(longitudes);
    window.layout.axis(Role::x).type = NumberType::float64;
  }
  return window;
}

}  // namespace halocline::io
