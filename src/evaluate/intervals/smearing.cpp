#include "evaluate/intervals/smearing.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace halocline {
namespace {

/// The prior standard deviation of the logarithm of the true total over the smeared total.
constexpr double kOffsetDeviation = 0.03;

float find_quantile(std::vector<float> values, double fraction) {
  const auto element = values.begin() + static_cast<Index>(fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, element);
  return *element;
}

/// The 90th percentile of the scaled errors in blackouts. Those are few dates, so it is kept within 1.25 to 2 times
/// that of all errors.
float measure_saturation(std::span<const Residual> residuals, std::span<const float> local_scales) {
  std::vector<float> all;
  std::vector<float> in_blackouts = {0};
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    all.push_back(std::abs(residuals[i].error) / local_scales[i]);
    if (residuals[i].kind == GapKind::blackout) in_blackouts.push_back(all.back());
  }
  const float overall = find_quantile(all, 0.9);
  return std::clamp(find_quantile(in_blackouts, 0.9), 1.25F * overall, 2 * overall);
}

struct Totals {
  double observed = 0;
  double expected = 0;
};

/// The logarithm of the ratio of the totals, shrunk by its variance between dates.
double estimate_log_ratio(const std::map<Index, Totals>& by_date) {
  Totals all;
  for (const auto& [date, totals] : by_date) all = {all.observed + totals.observed, all.expected + totals.expected};
  const double ratio = all.observed / all.expected;
  if (by_date.size() < 3 || !std::isnormal(ratio)) return 0;
  double variance = 0;
  for (const auto& [date, totals] : by_date)
    variance += std::pow((totals.observed - (ratio * totals.expected)) / all.observed, 2);
  const double prior = kOffsetDeviation * kOffsetDeviation;
  return std::log(ratio) * prior / (prior + variance);
}

}  // namespace

Smearing Smearing::fit(std::span<const Residual> residuals, std::vector<float> half_widths,
                       std::span<const float> local_scales, std::span<const float> unit_errors, double log_base) {
  std::vector<float> errors(residuals.size());
  std::ranges::transform(residuals, errors.begin(), [](const Residual& residual) { return std::abs(residual.error); });
  const float saturation = measure_saturation(residuals, local_scales);
  std::ranges::transform(half_widths, local_scales, half_widths.begin(),
                         [&](float half_width, float scale) { return std::min(half_width, saturation * scale); });
  Smearing smearing{saturation, find_quantile(half_widths, 0.99), find_quantile(errors, 0.999)};
  const auto get_shift = smearing.tabulate(unit_errors, log_base).make_evaluator();
  std::map<Index, Totals> by_date;
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    const double error = std::clamp(residuals[i].error, -smearing.max_error, smearing.max_error);
    by_date[residuals[i].date].observed += std::exp(log_base * (residuals[i].estimate - error));
    by_date[residuals[i].date].expected += std::exp(log_base * (residuals[i].estimate + get_shift(half_widths[i])));
  }
  smearing.offset = static_cast<float>(estimate_log_ratio(by_date) / log_base);
  return smearing;
}

PiecewiseLinear Smearing::tabulate(std::span<const float> unit_errors, double log_base) const {
  PiecewiseLinear shifts = PiecewiseLinear::make_constant(offset);
  for (std::size_t knot = 1; knot < PiecewiseLinear::kKnotCount && !unit_errors.empty(); ++knot) {
    const float half_width = shifts.knots.at(knot) =
        max_half_width * static_cast<float>(knot) / (PiecewiseLinear::kKnotCount - 1);
    double sum = 0;
    for (const float error : unit_errors) sum += std::cosh(log_base * std::min(half_width * error, max_error));
    shifts.values.at(knot) += static_cast<float>(std::log(sum / static_cast<double>(unit_errors.size())) / log_base);
  }
  return shifts;
}

}  // namespace halocline
