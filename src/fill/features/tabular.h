#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "evaluate/gap_filler.h"
#include "evaluate/masking/masking.h"
#include "fill/features/features.h"
#include "learn/regressor.h"

namespace halocline {

/// Fits a regressor that corrects the features' first guess. In each split, the hidden cells give the rows, and their
/// features come from the visible ones. With too few rows the model is the first guess alone. Collective.
std::unique_ptr<const FillModel> fit_tabular(const FeatureChoice& choose_features, const Regressor& regressor,
                                             std::vector<Split> training_splits, Index min_rows, Random random);

/// The same, with estimates of the `query_cells` cells from what is visible in the first training split. Empty with too
/// few rows. Collective.
std::optional<HoldoutPredictions> fit_tabular_with_holdout(const FeatureChoice& choose_features,
                                                           const Regressor& regressor,
                                                           std::vector<Split> training_splits,
                                                           const Targets& query_cells, Index min_rows, Random random);

/// The features' first guess, with no regressor.
std::unique_ptr<const FillModel> first_guess_model(const FeatureChoice& choose_features);

std::unique_ptr<const FillModel> load_tabular(const FeatureChoice& choose_features, const Regressor& regressor,
                                              const Archive& archive);

}  // namespace halocline
