#include "evaluate/scoring/metrics.h"

#include <algorithm>
#include <cmath>

#include "core/field.h"

namespace halocline {
namespace {

constexpr Index kResamples = 1000;

bool has_cells(const ErrorSums& sums) { return sums.sums[ErrorSums::cells] > 0; }

double explained_share(const ErrorSums& sums) {
  using enum ErrorSums::Term;
  if (sums.sums[cells] < 2) return kMissing;
  const double variance = sums.mean(truth_squared) - std::pow(sums.mean(truth), 2);
  // Each square was rounded to a float, so a constant truth leaves this much.
  if (variance <= 2e-7 * sums.mean(truth_squared)) return sums.sums[squared] == 0 ? 1 : 0;
  return 1 - (sums.mean(squared) / variance);
}

}  // namespace

std::array<float, ErrorSums::kTerms> ErrorSums::get_terms(float actual, const Estimate& estimate, float centre) {
  // Squares must stay finite, also of a runaway estimate.
  const auto bounded = [](float value) { return std::fmax(-1e19F, std::fmin(value, 1e19F)); };
  const float miss = bounded(estimate.value - actual);
  const float offset = bounded(actual - centre);
  return {1,
          estimate.lower <= actual && actual <= estimate.upper ? 1.0F : 0.0F,
          miss,
          std::abs(miss),
          miss * miss,
          offset,
          offset * offset,
          bounded(estimate.value - estimate.lower),
          bounded(estimate.upper - estimate.value)};
}

ErrorSums& ErrorSums::operator+=(const ErrorSums& other) {
  std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
  return *this;
}

ErrorSums compute_total(std::span<const ErrorSums> parts) {
  ErrorSums total;
  for (const ErrorSums& part : parts) total += part;
  return total;
}

Metrics Metrics::of(const ErrorSums& sums) {
  using enum ErrorSums::Term;
  return {.rmse = std::sqrt(sums.mean(squared)),
          .mae = sums.mean(absolute),
          .bias = sums.mean(error),
          .r2 = explained_share(sums),
          .coverage = sums.mean(covered),
          .width = sums.mean(below) + sums.mean(above)};
}

std::vector<ErrorSums> resample_dates(std::span<const ErrorSums> by_date, Random random) {
  std::vector<ErrorSums> dates;
  std::ranges::copy_if(by_date, std::back_inserter(dates), has_cells);
  std::vector<ErrorSums> totals(dates.size() > 1 ? kResamples : 0);
  Index draw = 0;
  for (ErrorSums& total : totals) {
    for (std::size_t i = 0; i < dates.size(); ++i) total += dates[random.below(std::ssize(dates), draw++)];
  }
  return totals;
}

std::array<double, 2> confidence_interval(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {kMissing, kMissing};
  std::ranges::sort(values);
  const std::size_t tail = values.size() / 40;
  return {values[tail], values[values.size() - 1 - tail]};
}

Score Score::of(std::span<const ErrorSums> by_date, Random random) {
  const ErrorSums total = compute_total(by_date);
  Score score{.cells = static_cast<Index>(total.sums[ErrorSums::cells]),
              .dates = std::ranges::count_if(by_date, has_cells),
              .value = Metrics::of(total)};
  const std::vector<ErrorSums> resamples = resample_dates(by_date, random);
  for (const auto metric :
       {&Metrics::rmse, &Metrics::mae, &Metrics::bias, &Metrics::r2, &Metrics::coverage, &Metrics::width}) {
    std::vector<double> values(resamples.size());
    std::ranges::transform(resamples, values.begin(), [&](const ErrorSums& sums) { return Metrics::of(sums).*metric; });
    std::tie(score.low.*metric, score.high.*metric) = std::tuple_cat(confidence_interval(std::move(values)));
  }
  return score;
}

}  // namespace halocline
