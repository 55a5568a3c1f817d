#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "evaluate/gap_filler.h"
#include "fill/features/features.h"
#include "learn/regressor.h"

namespace halocline {

/// The features of the Chesapeake study: place, season, the mean and deviation of the eight neighbours, and the pixel
/// on the three dates before. The pixel itself stays out of the window, or the answer would leak in.
FeatureSet study_features(const Observations& observations);

/// A regressor on those features, trained as in the study on a sample of the observed cells.
std::unique_ptr<const GapFiller> study_filler(std::unique_ptr<const Regressor> regressor, Index rows);

/// The cells that it trains on. Collective.
Observations training_cells(const Observations& observations, Index rows, Random random);

/// The study's four regressors.
std::vector<Setting> study_xgboost_settings();
std::vector<Setting> study_forest_settings();
std::vector<Setting> study_knn_settings();
std::unique_ptr<const GapFiller> study_xgboost(const Settings& settings);
std::unique_ptr<const GapFiller> study_random_forest(const Settings& settings);
std::unique_ptr<const GapFiller> study_extra_trees(const Settings& settings);
std::unique_ptr<const GapFiller> study_knn(const Settings& settings);

}  // namespace halocline
