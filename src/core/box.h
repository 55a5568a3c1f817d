#pragma once

#include <algorithm>

#include "core/index.h"

namespace halocline {

/// A rectangle of pixels in global coordinates: rows y0 to y1 and columns x0 to x1, without y1 and x1.
struct Box {
  Index y0 = 0;
  Index y1 = 0;
  Index x0 = 0;
  Index x1 = 0;

  [[nodiscard]] constexpr bool empty() const { return y1 <= y0 || x1 <= x0; }
  [[nodiscard]] constexpr Index height() const { return empty() ? 0 : y1 - y0; }
  [[nodiscard]] constexpr Index width() const { return empty() ? 0 : x1 - x0; }
  [[nodiscard]] constexpr Index area() const { return height() * width(); }
  [[nodiscard]] constexpr bool contains(Index y, Index x) const { return y0 <= y && y < y1 && x0 <= x && x < x1; }

  /// Pixels are numbered row by row from the box's corner.
  [[nodiscard]] constexpr Index pixel_at(Index y, Index x) const { return ((y - y0) * (x1 - x0)) + (x - x0); }
  [[nodiscard]] constexpr Index get_y(Index pixel) const { return y0 + (pixel / (x1 - x0)); }
  [[nodiscard]] constexpr Index get_x(Index pixel) const { return x0 + (pixel % (x1 - x0)); }

  /// An empty box stays empty, so a rank without a tile needs no halo.
  [[nodiscard]] constexpr Box grown(Index margin) const {
    return empty() ? Box{} : Box{y0 - margin, y1 + margin, x0 - margin, x1 + margin};
  }
  [[nodiscard]] constexpr Box shifted(Index dy, Index dx) const { return {y0 + dy, y1 + dy, x0 + dx, x1 + dx}; }
  [[nodiscard]] constexpr Box intersect(const Box& other) const {
    const Box common{std::max(y0, other.y0), std::min(y1, other.y1), std::max(x0, other.x0), std::min(x1, other.x1)};
    return common.empty() ? Box{} : common;
  }
  /// The blocks of `step` x `step` pixels that this box touches.
  [[nodiscard]] constexpr Box coarsened(Index step) const {
    return empty() ? Box{} : Box{floor_div(y0, step), ceil_div(y1, step), floor_div(x0, step), ceil_div(x1, step)};
  }
  [[nodiscard]] constexpr Box refined(Index step) const { return {y0 * step, y1 * step, x0 * step, x1 * step}; }

  bool operator==(const Box&) const = default;
};

}  // namespace halocline
