#include "evaluate/intervals/error_scale.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fast_math.h"
#include "core/vectors.h"

namespace halocline {
namespace {

constexpr Index kTerms = ErrorScale::kTerms;
constexpr Index kEstimate = kTerms - 1;
/// A scale stays within this power of two of the typical one.
constexpr float kMaxDoublings = 4;
/// Errors on one date go together, so they say far less than their number suggests.
constexpr double kRidge = 0.05;

/// Far from all data, errors grow with at least this power of the time: a random walk, and a little trend.
constexpr float kMinGrowth = 0.6F;

using Terms = std::array<double, kTerms>;

[[gnu::always_inline]] inline float compute_factor(float doublings) {
  return 16 * rough_exp2(std::min(std::max(doublings, -kMaxDoublings), kMaxDoublings) - kMaxDoublings);
}

/// Estimates beyond those that were measured count as the furthest of them.
[[gnu::always_inline]] inline float standardize_estimate(const ErrorScale& scale, float estimate) {
  return std::min(std::max(-1.5F, (estimate - scale.centres[kEstimate]) * scale.per_spread), 2.5F);
}

/// How far each term is from its centre.
std::array<float, kTerms> departures(const ErrorScale& scale, const Residual& residual) {
  std::array<float, kTerms> terms{};
  std::ranges::transform(residual.terms, scale.centres, terms.begin(), std::minus());
  terms[kEstimate] = standardize_estimate(scale, residual.estimate);
  return terms;
}

std::array<Terms, kTerms> compute_covariance(std::span<const Residual> residuals, const ErrorScale& scale) {
  std::array<Terms, kTerms> covariance{};
  for (const Residual& residual : residuals) {
    const auto terms = departures(scale, residual);
    for (Index i = 0; i < kTerms; ++i) {
      for (Index j = 0; j < kTerms; ++j) covariance[i][j] += terms[i] * terms[j];
    }
  }
  return covariance;
}

/// One step of Fisher scoring, solved by coordinate descent so that no exponent falls below zero.
void improve(std::span<const Residual> residuals, const std::array<Terms, kTerms>& covariance, ErrorScale& scale) {
  const auto count = static_cast<double>(residuals.size());
  Terms pull{};
  double mean_ratio = 0;
  for (const Residual& residual : residuals) {
    // A few wild errors must not steer the fit.
    const double ratio = std::min(6.0F, std::abs(residual.error) / scale.at(residual));
    mean_ratio += ratio / count;
    const auto terms = departures(scale, residual);
    for (Index i = 0; i < kTerms; ++i) pull[i] += terms[i] * (ratio - 1) * std::numbers::log2e;
  }
  for (int pass = 0; pass < 50; ++pass) {
    for (Index i = 0; i < kTerms; ++i) {
      const double ridge = (kRidge * covariance[i][i]) + (1e-3 * count);
      const double step =
          std::max<double>(-scale.exponents[i], (pull[i] - (ridge * scale.exponents[i])) / (covariance[i][i] + ridge));
      scale.exponents[i] += static_cast<float>(step);
      for (Index j = 0; j < kTerms; ++j) pull[j] -= covariance[i][j] * step;
    }
  }
  scale.typical *= static_cast<float>(std::max(0.5, mean_ratio));
}

}  // namespace

ErrorScale ErrorScale::fit(std::span<const Residual> residuals) {
  const auto compute_mean = [&](const auto& value) {
    double sum = 0;
    for (const Residual& residual : residuals) sum += value(residual);
    return static_cast<float>(sum / static_cast<double>(std::max<std::size_t>(1, residuals.size())));
  };
  ErrorScale scale{
      .typical = std::max(1e-20F, compute_mean([](const Residual& residual) { return std::abs(residual.error); }))};
  for (Index i = 0; i < kEstimate; ++i)
    scale.centres[i] = compute_mean([i](const Residual& residual) { return residual.terms[i]; });
  const double middle = scale.centres[kEstimate] =
      compute_mean([](const Residual& residual) { return residual.estimate; });
  const float spread =
      std::sqrt(compute_mean([&](const Residual& residual) { return std::pow(residual.estimate - middle, 2); }));
  scale.per_spread = spread > 0 ? 1 / spread : 0;
  const auto covariance = compute_covariance(residuals, scale);
  for (int step = 0; step < 5 && !residuals.empty(); ++step) improve(residuals, covariance, scale);
  return scale;
}

ErrorScale ErrorScale::tempered() const {
  ErrorScale milder = *this;

  for (Index i = 0; i < kEstimate; ++i) {
    // Real gaps are older than hidden ones, so what age adds is kept whole.
    if (i != ErrorPredictors::kIsolatedAge && i != ErrorPredictors::kAge) milder.exponents[i] *= 0.5F;
  }
  // A short record has no long gap to learn this from.
  milder.exponents[ErrorPredictors::kIsolatedAge] =
      std::max({0.2F, kMinGrowth - exponents[ErrorPredictors::kAge], exponents[ErrorPredictors::kIsolatedAge]});
  return milder;
}

ErrorScale ErrorScale::remove_distance_terms() const {
  ErrorScale local = *this;
  std::fill_n(local.exponents.begin(), ErrorPredictors::kAge + 1, 0);
  return local;
}

float ErrorScale::at(const Residual& residual) const {
  float doublings = 0;
  const auto terms = departures(*this, residual);
  for (Index i = 0; i < kEstimate; ++i) doublings += exponents[i] * terms[i];
  return typical * compute_factor(doublings) * compute_factor(exponents[kEstimate] * terms[kEstimate]);
}

void ErrorScale::evaluate(const Field<float>& terms, Field<float>& scales) const {
  scales.resize(terms.box(), 1);
  for_lanes(terms.box().area(), [scale_model = *this, area = terms.box().area(), term = terms.values().data(),
                                 scale = scales.values().data()](Index block) {
    float doublings = 0;
#pragma GCC unroll 8
    for (Index i = 0; i < kEstimate; ++i)
      doublings += scale_model.exponents[i] * (term[(i * area) + block] - scale_model.centres[i]);
    scale[block] = scale_model.typical * compute_factor(doublings);
  });
}

void ErrorScale::apply_estimate_term(std::span<const float> estimates, std::span<float> scales) const {
  for_lanes(std::ssize(scales), [scale_model = *this, estimate = estimates.data(), scale = scales.data()](Index i) {
    scale[i] *= compute_factor(scale_model.exponents[kEstimate] * standardize_estimate(scale_model, estimate[i]));
  });
}

}  // namespace halocline
