#include "evaluate/intervals/scale_factors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <utility>

namespace halocline {
namespace {

constexpr double kLevel = 0.9;
constexpr std::size_t kKnotCount = PiecewiseLinear::kKnotCount;
/// Dense at the top, where the blooms are.
constexpr std::array<double, kKnotCount> kValueQuantiles = {0.02, 0.15, 0.35, 0.55, 0.72, 0.85, 0.93, 0.98};
constexpr PiecewiseLinear::Array kShoreKnots = {0, 0.25F, 0.6F, 0.6F, 0.6F, 0.6F, 0.6F, 0.6F};
/// Errors on one date are correlated, so the prior that a factor is 1 weighs as much as this many of its dates. The
/// value of a linear quantity mostly tells the date or the latitude, while the shore is the same on every date.
constexpr double kLogValuePriorDates = 4;
constexpr double kLinearValuePriorDates = 40;
constexpr double kShorePriorDates = 1;
constexpr double kRegionPriorDates = 4;
constexpr double kPriorCount = 50;
/// The change in the fraction of errors outside an interval for a unit change in the logarithm of its width.
constexpr double kSensitivity = 0.25;
constexpr int kIterationCount = 12;

/// An error's position on one of the three axes: two parameters, and the weight of the second.
struct Position {
  std::size_t low;
  std::size_t high;
  float fraction;
};

Position locate(const PiecewiseLinear::Array& knots, float x, std::size_t first_parameter) {
  const auto find_first = [&](float knot) {
    return static_cast<std::size_t>(std::ranges::lower_bound(knots, knot) - knots.begin());
  };
  const std::size_t high = find_first(std::min(x, knots.back()));
  if (high == 0) return {first_parameter, first_parameter, 0};
  const std::size_t low = find_first(knots.at(high - 1));
  const float fraction = std::min(1.0F, (x - knots.at(low)) / (knots.at(high) - knots.at(low)));
  return {first_parameter + low, first_parameter + high, fraction};
}

struct Row {
  /// The logarithm of the error over its scale.
  float score;
  std::array<Position, 3> positions;
};

/// For each parameter, the weight of its prior, in errors. `residuals` are in the order of their dates.
std::vector<double> compute_priors(std::span<const Residual> residuals, std::span<const Row> rows,
                                   std::size_t parameter_count, bool logarithmic) {
  const std::array prior_dates = {logarithmic ? kLogValuePriorDates : kLinearValuePriorDates, kShorePriorDates,
                                  kRegionPriorDates};
  std::vector<double> totals(parameter_count);
  std::vector<double> squares(parameter_count);
  std::map<std::size_t, double> date_weights;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const auto [low, high, fraction] : rows[i].positions) {
      date_weights[low] += 1 - fraction;
      date_weights[high] += fraction;
    }
    if (i + 1 < rows.size() && residuals[i + 1].date == residuals[i].date) continue;
    for (const auto& [parameter, weight] : std::exchange(date_weights, {})) {
      totals[parameter] += weight;
      squares[parameter] += weight * weight;
    }
  }
  for (std::size_t i = 0; i < parameter_count; ++i)
    squares[i] = kPriorCount +
                 (prior_dates.at(std::min<std::size_t>(i / kKnotCount, 2)) * squares[i] / std::max(totals[i], 1.0));
  return squares;
}

/// One Newton step on the pinball loss, for the logarithmic factors of one axis.
void update_axis(std::span<Row> rows, std::size_t axis, std::span<const double> priors, std::span<double> parameters) {
  std::vector<float> scores(rows.size());
  std::ranges::transform(rows, scores.begin(), &Row::score);
  const auto quantile = scores.begin() + static_cast<Index>(kLevel * static_cast<double>(scores.size()));
  std::ranges::nth_element(scores, quantile);
  std::vector<double> excesses(parameters.size());
  std::vector<double> counts(parameters.size());
  for (const Row& row : rows) {
    const auto [low, high, fraction] = row.positions.at(axis);
    const double excess = (row.score > *quantile ? 1 : 0) - (1 - kLevel);
    excesses[low] += (1 - fraction) * excess;
    excesses[high] += fraction * excess;
    counts[low] += 1 - fraction;
    counts[high] += fraction;
  }
  std::vector<double> steps(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (counts[i] == 0) continue;
    steps[i] =
        std::clamp(((excesses[i] / kSensitivity) - (priors[i] * parameters[i])) / (counts[i] + priors[i]), -0.3, 0.3);
    parameters[i] += steps[i];
  }
  for (Row& row : rows) {
    const auto [low, high, fraction] = row.positions.at(axis);
    row.score -= static_cast<float>(std::lerp(steps[low], steps[high], double{fraction}));
  }
}

}  // namespace

ScaleFactors ScaleFactors::fit(std::span<const Residual> residuals, const ErrorScale& scale, Index region_count,
                               bool logarithmic) {
  ScaleFactors factors;
  if (residuals.empty()) return factors;
  std::vector<float> estimates(residuals.size());
  std::ranges::transform(residuals, estimates.begin(), &Residual::estimate);
  std::ranges::sort(estimates);
  std::ranges::transform(kValueQuantiles, factors.by_value.knots.begin(), [&](double fraction) {
    return estimates[static_cast<std::size_t>(fraction * static_cast<double>(estimates.size()))];
  });
  factors.by_shore.knots = kShoreKnots;

  std::vector<Row> rows;
  rows.reserve(residuals.size());
  for (const Residual& residual : residuals) {
    const std::size_t region = (2 * kKnotCount) + residual.region;
    rows.push_back({std::log(1e-6F + (std::abs(residual.error) / scale.at(residual))),
                    {locate(factors.by_value.knots, residual.estimate, 0),
                     locate(kShoreKnots, residual.land_fraction, kKnotCount),
                     {region, region, 0}}});
  }
  std::vector<double> parameters((2 * kKnotCount) + region_count);
  const std::vector<double> priors = compute_priors(residuals, rows, parameters.size(), logarithmic);
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    for (std::size_t axis = 0; axis < (region_count > 1 ? 3U : 2U); ++axis) update_axis(rows, axis, priors, parameters);
  }
  const auto to_factor = [](double parameter) { return static_cast<float>(std::exp(parameter)); };
  const std::span<const double> all = parameters;
  std::ranges::transform(all.first(kKnotCount), factors.by_value.values.begin(), to_factor);
  std::ranges::transform(all.subspan(kKnotCount, kKnotCount), factors.by_shore.values.begin(), to_factor);
  if (region_count > 1)
    std::ranges::transform(all.subspan(2 * kKnotCount), std::back_inserter(factors.by_region), to_factor);
  return factors;
}

std::vector<float> ScaleFactors::compute_scales(std::span<const Residual> residuals, const ErrorScale& scale) const {
  std::vector<float> scales(residuals.size());
  std::ranges::transform(residuals, scales.begin(),
                         [&, value_factor = by_value.make_evaluator(),
                          shore_factor = by_shore.make_evaluator()](const Residual& residual) {
                           return scale.at(residual) * value_factor(residual.estimate) *
                                  shore_factor(residual.land_fraction) *
                                  (by_region.empty() ? 1 : by_region[residual.region]);
                         });
  return scales;
}

}  // namespace halocline
