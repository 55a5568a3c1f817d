#pragma once

#include <memory>

#include "core/settings.h"
#include "evaluate/gap_filler.h"

// The two intervals of the Chesapeake study, for comparison. Neither is measured on hidden observations.
namespace halocline {

/// Sweeping each model gives the estimate, and the two ends of its interval.
struct StudyInterval {
  std::shared_ptr<const FillModel> estimate;
  std::shared_ptr<const FillModel> lower;
  std::shared_ptr<const FillModel> upper;
};

/// Percentiles of the single trees' predictions. `settings` are those of `extra-trees`. Collective.
StudyInterval extra_trees_percentiles(const Settings& settings, const Observations& observations, double level,
                                      Random random);

/// One width, from the training residuals. `settings` are those of `xgboost`. Collective.
StudyInterval xgboost_residuals(const Settings& settings, const Observations& observations, double level,
                                Random random);

}  // namespace halocline
