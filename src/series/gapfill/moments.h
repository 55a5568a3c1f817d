#pragma once

#include <cmath>
#include <span>

namespace halocline::series {

/// Sums over the places where neither of two series is NaN.
struct Moments {
  static Moments of(std::span<const float> x, std::span<const float> y);

  /// About zero, and not about the means. 0 if a side does not vary.
  [[nodiscard]] float correlation() const { return xx > 0 && yy > 0 ? xy / std::sqrt(xx) / std::sqrt(yy) : 0; }

  float count = 0;
  float xx = 0;
  float yy = 0;
  float xy = 0;
};

}  // namespace halocline::series
