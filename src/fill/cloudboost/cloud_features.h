#pragma once

#include <vector>

#include "fill/features/features.h"

namespace halocline {

/// A first guess from the background, the space-time smoother, other dates and the same date, with the evidence behind
/// it as columns. `causal` is that of the observations.
FeatureSet cloud_features(bool causal = false);

/// The first columns are terms of that guess, and never missing.
constexpr Index kGuessTerms = 5;

}  // namespace halocline
