#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace halocline::io {

/// A rectangle in degrees, or in the units of a grid's axes. In degrees, one whose east is less than its west crosses
/// the dateline.
struct Bounds {
  double west = 0;
  double south = 0;
  double east = 0;
  double north = 0;

  /// Holds nothing, until `include` is called.
  static constexpr Bounds none() {
    constexpr double kFar = std::numeric_limits<float>::max();
    return {kFar, kFar, -kFar, -kFar};
  }
  void include(double y, double x) {
    *this = {std::min(west, x), std::min(south, y), std::max(east, x), std::max(north, y)};
  }

  [[nodiscard]] double degrees_wide() const { return std::min(360.0, east - west + (east < west ? 360 : 0)); }
  [[nodiscard]] bool holds_degrees(double latitude, double longitude) const {
    const double eastward = longitude - west - (360 * std::floor((longitude - west) / 360));
    return latitude >= south && latitude <= north && eastward <= degrees_wide();
  }
};

}  // namespace halocline::io
