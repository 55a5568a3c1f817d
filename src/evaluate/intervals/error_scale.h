#pragma once

#include <array>
#include <span>

#include "evaluate/intervals/error_predictors.h"

namespace halocline {

/// The error of one estimate that was made without the observation, and how hard the gap looked.
struct Residual {
  Index key;
  Index date;
  /// Among those of `Calibration::region_side`.
  Index region;
  float error;
  float estimate;
  float remoteness;
  GapKind kind;
  std::array<float, ErrorPredictors::kTerms> terms;
  float land_fraction;
};

/// The expected size of an error: a power law in the difficulty's terms, and in the estimate itself, since blooms are
/// harder than clear water. No exponent is negative, so a gap that is harder than any seen gets a wider interval, never
/// a narrower one.
struct ErrorScale {
  /// The estimate's term comes last.
  static constexpr Index kTerms = ErrorPredictors::kTerms + 1;

  /// Of the scale, where every term is at its centre.
  float typical = 1;
  std::array<float, kTerms> centres{};
  std::array<float, kTerms> exponents{};
  /// One over the standard deviation of the estimates.
  float per_spread = 0;

  /// By gamma regression with a logarithmic link.
  static ErrorScale fit(std::span<const Residual> residuals);

  /// The law for intervals. Following the expected error in full would spend much width on a few wild cells.
  [[nodiscard]] ErrorScale tempered() const;

  /// The part of the law that belongs to the water, whatever the distance from data.
  [[nodiscard]] ErrorScale remove_distance_terms() const;
  [[nodiscard]] float at(const Residual& residual) const;
  /// For every block, as if its estimate were a middling one.
  void evaluate(const Field<float>& terms, Field<float>& scales) const;
  /// Takes such scales for some cells, and allows for their estimates.
  void apply_estimate_term(std::span<const float> estimates, std::span<float> scales) const;
};

}  // namespace halocline
