#pragma once

#include <span>

#include "core/index.h"
#include "core/random.h"

namespace halocline {

/// A smooth random field over time and space, with mean 0, that can be evaluated anywhere in any order.
struct Noise {
  Random random;
  /// The size of the largest patches, in pixels, and their life in dates.
  double length = 32;
  double duration = 1;
  /// Each octave has half the size of the one before.
  int octaves = 3;
  /// Pixels for each date.
  double drift_y = 0;
  double drift_x = 0;

  /// Adds `amplitude` times the field to `row`, which starts at column `x0`.
  void add_to(std::span<float> row, Index date, Index y, Index x0, float amplitude = 1) const;
};

}  // namespace halocline
