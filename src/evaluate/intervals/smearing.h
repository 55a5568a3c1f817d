// An estimate made in a logarithm is a median. Duan's smearing estimator turns it into a mean.
#pragma once

#include <span>
#include <vector>

#include "evaluate/intervals/error_scale.h"
#include "evaluate/intervals/piecewise_linear.h"

namespace halocline {

struct Smearing {
  /// Far from data the intervals err wide, while the true spread levels off at that of the season. So a half-width
  /// counts only up to this multiple of the scale without its distance terms.
  float saturation = 0;
  /// In transformed units: the largest that was measured.
  float max_half_width = 0;
  /// No smeared error exceeds this.
  float max_error = 0;
  /// Added to every shift, for what the hold-out total says beyond the shape of the errors.
  float offset = 0;

  /// `half_widths` are those of the 90% intervals of `residuals`, and `local_scales` their scales without the distance
  /// terms. `unit_errors` are as for `tabulate`.
  static Smearing fit(std::span<const Residual> residuals, std::vector<float> half_widths,
                      std::span<const float> local_scales, std::span<const float> unit_errors, double log_base);

  /// The transformed mean less the transformed median, by the half-width of the 90% interval. `unit_errors` are
  /// hold-out errors over that half-width. Each counts with both signs, since a few dates would set their skewness.
  [[nodiscard]] PiecewiseLinear tabulate(std::span<const float> unit_errors, double log_base) const;
};

}  // namespace halocline
