#include "io/netcdf/levels.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "decomposition/grid/slabs.h"
#include "io/netcdf/cf_variables.h"

namespace halocline::io {

bool is_vertical(const Axis& axis) { return get_role(axis.name, axis.attributes) == Role::other; }

std::vector<Index> choose_levels(const Axis& axis, const Depth& depth, const std::string& source) {
  // Depths may be given as heights below zero.
  const auto get_depth = [&](Index level) { return std::abs(axis.values[level]); };
  std::vector<Index> levels = dates_in({0, axis.size()});
  std::ranges::stable_sort(levels, {}, get_depth);
  if (depth.bottom) return levels;
  if (!depth.level || (axis.size() == 1 && !depth.strict)) return {levels.front()};

  const double requested = std::abs(*depth.level);
  const double first = get_depth(levels.front());
  const double last = get_depth(levels.back());
  const double reach = axis.size() > 1 ? (last - get_depth(levels[levels.size() - 2])) / 2 : 1 + (last / 20);
  if (requested > last + reach || (requested > 0 && requested < first - reach))
    fail("{} has no level near {:g}: '{}' runs from {:g} to {:g}", source, requested, axis.name, first, last);
  return {std::ranges::min(levels, {}, [&](Index level) { return std::abs(get_depth(level) - requested); })};
}

}  // namespace halocline::io
