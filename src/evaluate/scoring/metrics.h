#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/index.h"
#include "core/random.h"

namespace halocline {

/// An estimate with its interval.
struct Estimate {
  float value;
  float lower;
  float upper;
};

/// The sums that all metrics come from. Those of separate sets of cells add up.
struct ErrorSums {
  enum Term : std::uint8_t { cells, covered, error, absolute, squared, truth, truth_squared, below, above };
  static constexpr std::size_t kTerms = above + 1;

  /// One cell's share. Truths are summed less a `centre` near their mean, so that their variance keeps its digits.
  static std::array<float, kTerms> get_terms(float actual, const Estimate& estimate, float centre);

  ErrorSums& operator+=(const ErrorSums& other);
  [[nodiscard]] double mean(Term term) const { return sums.at(term) / sums[cells]; }

  std::array<double, kTerms> sums{};
};

ErrorSums compute_total(std::span<const ErrorSums> parts);

/// As scikit-learn defines them. The bias is the estimate less the truth. Without cells all are NaN.
struct Metrics {
  static Metrics of(const ErrorSums& sums);

  double rmse;
  double mae;
  double bias;
  double r2;
  double coverage;
  /// The mean distance from the lower to the upper bound.
  double width;
};

/// Totals over dates drawn with replacement from those that have cells. The errors of one date's cells go together,
/// so dates are what is independent. Methods scored on the same cells get the same draws. Empty for one date.
std::vector<ErrorSums> resample_dates(std::span<const ErrorSums> by_date, Random random);

/// The ends of the middle 95% of the values that are not NaN.
std::array<double, 2> confidence_interval(std::vector<double> values);

/// Metrics with their 95% confidence intervals.
struct Score {
  static Score of(std::span<const ErrorSums> by_date, Random random);

  Index cells;
  Index dates;
  Metrics value;
  Metrics low;
  Metrics high;
};

}  // namespace halocline
