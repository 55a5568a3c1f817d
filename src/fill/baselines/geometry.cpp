#include "fill/baselines/geometry.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace halocline {

Geometry::Geometry(const Grid& grid) : spherical_(grid.geographic) {
  const auto on_circle = [](double degrees) {
    return std::array{std::cos(degrees * std::numbers::pi / 180), std::sin(degrees * std::numbers::pi / 180)};
  };
  for (const double y : grid.y) rows_.push_back(spherical_ ? on_circle(y) : std::array{1.0, y});
  for (const double x : grid.x) columns_.push_back(spherical_ ? on_circle(x) : std::array{x, 0.0});
}

double Geometry::distance(double squared_chord) const {
  const double chord = std::sqrt(squared_chord);
  if (!spherical_) return chord;
  // Within 600 km, three terms of the arcsine's series are good to one part in 10^9.
  if (chord < 0.1) return chord * (1 + (squared_chord * ((1.0 / 24) + (squared_chord * 3 / 640))));
  return 2 * std::asin(std::min(1.0, chord / 2));
}

Ball Geometry::bounding_ball(const Box& box) const {
  const Point centre = point((box.y0 + box.y1) / 2, (box.x0 + box.x1) / 2);
  double furthest = 0;
  for (Index y = box.y0; y < box.y1; ++y) {
    for (Index x = box.x0; x < box.x1; ++x) furthest = std::max(furthest, squared_chord(centre, point(y, x)));
  }
  return {centre, std::sqrt(furthest)};
}

}  // namespace halocline
