#pragma once

#include <vector>

#include "core/index.h"

namespace halocline::series {

/// What to add to an estimate for the ends of its 90% interval.
struct Margins {
  /// Each error is the truth less the estimate. Too few give those of a normal error with this deviation.
  static Margins of(std::vector<float> errors, float deviation);

  float lower = 0;
  float upper = 0;
};

}  // namespace halocline::series
