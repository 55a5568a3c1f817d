#include "io/raster/agreement.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <vector>

#include "core/text.h"
#include "io/raster/geolocation.h"
#include "io/raster/raster.h"

namespace halocline::io {
namespace {

std::string plain_units(const std::string& units) {
  static const std::map<std::string, std::string> twins = {{"kelvin", "k"},
                                                           {"degk", "k"},
                                                           {"degreek", "k"},
                                                           {"degreesk", "k"},
                                                           {"celsius", "degc"},
                                                           {"degreec", "degc"},
                                                           {"degreesc", "degc"},
                                                           {"degreecelsius", "degc"},
                                                           {"degreescelsius", "degc"},
                                                           {"°c", "degc"},
                                                           {"mg/m3", "mgm-3"},
                                                           {"milligramm-3", "mgm-3"},
                                                           {"ug/l", "mgm-3"},
                                                           {"ugl-1", "mgm-3"},
                                                           {"g/m3", "gm-3"},
                                                           {"m/s", "ms-1"},
                                                           {"1/m", "m-1"},
                                                           {"1/sr", "sr-1"},
                                                           {"percent", "%"}};
  const std::string plain = joined(split(lowercase(units), " _.^*"), "");
  return twins.contains(plain) ? twins.at(plain) : plain;
}

/// Coordinates are often floats, or worked out from a corner and a step.
bool coincide(const std::vector<double>& a, const std::vector<double>& b, double step, bool longitudes) {
  return std::ranges::equal(a, b, [&](double first, double second) {
    const double apart = std::abs(longitudes ? std::remainder(first - second, 360) : first - second);
    return apart <= (step / 50) + (1.2e-7 * std::abs(first)) || (std::isnan(first) && std::isnan(second));
  });
}

}  // namespace

bool same_units(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() || plain_units(a) == plain_units(b);
}

std::string grid_difference(const CubeLayout& a, const CubeLayout& b) {
  const Grid first = a.grid();
  const Grid second = b.grid();
  if (first.box() != second.box())
    return std::format("{} x {} pixels against {} x {}", first.y.size(), first.x.size(), second.y.size(),
                       second.x.size());
  for (const Role role : {Role::y, Role::x}) {
    const std::vector<double>& one = a.axis(role).values;
    const std::vector<double>& other = b.axis(role).values;
    if (coincide(one, other, one.size() > 1 ? one[1] - one[0] : 0, role == Role::x && first.geographic)) continue;
    return std::format("{} from {:g} to {:g} against {:g} to {:g}", a.axis(role).name, one.front(), one.back(),
                       other.front(), other.back());
  }
  if (first.geographic || (a.companions.empty() && b.companions.empty())) return "";
  // The same numbers mean other places in another projection.
  const bool curvilinear = is_curvilinear(a) && is_curvilinear(b);
  if (!curvilinear && get_crs(a) == get_crs(b)) return "";
  for (const Box& probe : make_bands(curvilinear ? first.box() : Box{0, 1, 0, 1})) {
    const Points here = compute_centres(a, probe, kLonLat);
    const Points there = compute_centres(b, probe, kLonLat);
    if (!coincide(here.y, there.y, 0.002, false) || !coincide(here.x, there.x, 0.002, true))
      return "their pixels lie in different places";
  }
  return "";
}

}  // namespace halocline::io
