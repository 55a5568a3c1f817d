#pragma once

#include <span>

#include "core/index.h"

namespace halocline {

/// How predictions compare with observations. Without rows, all are NaN.
struct TableScores {
  static TableScores of(std::span<const float> observed, std::span<const float> predicted);

  Index rows;
  /// Pearson's.
  double r;
  /// One less the squared error over the variance, which is also the Nash-Sutcliffe efficiency.
  double r2;
  double rmse;
  double mae;
  /// In percent, over the observations that are not zero.
  double mape;
  /// The prediction less the observation.
  double bias;
  /// The RMSE over the range of the observations.
  double nrmse;
  /// Willmott's index of agreement.
  double agreement;
};

}  // namespace halocline
