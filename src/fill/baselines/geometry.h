#pragma once

#include <array>
#include <vector>

#include "core/grid.h"

namespace halocline {

using Point = std::array<double, 3>;

inline double squared_chord(const Point& a, const Point& b) {
  return ((a[0] - b[0]) * (a[0] - b[0])) + ((a[1] - b[1]) * (a[1] - b[1])) + ((a[2] - b[2]) * (a[2] - b[2]));
}

struct Ball {
  Point centre;
  double radius;
};

/// Places pixels on the unit sphere, or on a plane if the grid is not geographic. Straight chords between them rank
/// neighbours as great circles do, also across the dateline and the poles.
class Geometry {
 public:
  explicit Geometry(const Grid& grid);

  [[nodiscard]] Point point(Index y, Index x) const {
    const auto [scale, height] = rows_[y];
    return {scale * columns_[x][0], scale * columns_[x][1], height};
  }
  /// Along the surface.
  [[nodiscard]] double distance(double squared_chord) const;
  /// Holds every pixel of a box that is not empty.
  [[nodiscard]] Ball bounding_ball(const Box& box) const;

 private:
  bool spherical_;
  std::vector<std::array<double, 2>> rows_;
  std::vector<std::array<double, 2>> columns_;
};

}  // namespace halocline
