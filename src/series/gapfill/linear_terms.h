#pragma once

#include <span>
#include <vector>

#include "learn/regressor.h"
#include "series/gapfill/gap_features.h"

/// A weighted sum of a gap's terms, whose weights change smoothly with the reach.
namespace halocline::series {

/// Five reaches, for closed gaps and for open ones.
constexpr Index kLinearKnots = 10;
constexpr Index kLinearWeights = kLinearKnots * GapRow::kTerms;

/// With few rows, the weights stay near those of kriging alone. `repeats` is how often an observation comes in them.
std::vector<float> fit_linear_terms(const TrainingSet& rows, double repeats);
/// Writes the column `linear`.
void apply_linear_terms(std::span<const float> weights, Table& rows);

}  // namespace halocline::series
