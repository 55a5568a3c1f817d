#pragma once

#include <vector>

#include "learn/regressor.h"

namespace halocline {

/// Every subset of this many columns is tried in a moment.
constexpr Index kMaxSubsetColumns = 16;

struct Subset {
  /// Ascending.
  std::vector<Index> columns;
  /// Mallows' Cp: the squared error over the full model's variance, less the rows, plus twice the parameters.
  double cp;
  double r2;
};

/// The columns, one at least, whose linear regression has the lowest Cp. A missing value counts as its column's mean.
Subset best_subset(TrainingSet rows);

}  // namespace halocline
