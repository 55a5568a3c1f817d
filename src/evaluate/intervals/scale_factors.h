#pragma once

#include <span>
#include <vector>

#include "evaluate/intervals/error_scale.h"
#include "evaluate/intervals/piecewise_linear.h"

namespace halocline {

/// Factors on the error scale that even out the coverage of the intervals over the groups that users look at.
struct ScaleFactors {
  /// Of the estimate, in transformed units.
  PiecewiseLinear by_value = PiecewiseLinear::make_constant(1);
  /// Of the fraction of land nearby.
  PiecewiseLinear by_shore = PiecewiseLinear::make_constant(1);
  /// Empty on a grid of one region.
  std::vector<float> by_region;

  /// Penalised quantile regression of the scaled errors, at the 90th percentile. A group with few errors stays near 1.
  static ScaleFactors fit(std::span<const Residual> residuals, const ErrorScale& scale, Index region_count,
                          bool logarithmic);

  /// `scale` times the factors, for each of `residuals`.
  [[nodiscard]] std::vector<float> compute_scales(std::span<const Residual> residuals, const ErrorScale& scale) const;
};

}  // namespace halocline
