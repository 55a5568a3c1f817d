#include "fill/cloudboost/background.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/filters/smoother.h"
#include "decomposition/linalg/cholesky.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

constexpr double kDaysForHarmonics = 330;
/// A prior is the number of observations at which half of a mean is believed. With fewer, the outlines of their clouds
/// would be printed into the background.
struct Neighbourhood {
  Gaussian gaussian;
  float prior;
};

constexpr std::array kNeighbourhoods = {Neighbourhood{{16, 8}, 1}, Neighbourhood{{4, 2}, 15},
                                        Neighbourhood{{1, 1}, 40}};
constexpr float kPixelPrior = 40;

float shrunk_ratio(float total, float weight, float prior) {
  return total * weight / ((weight * weight) + (prior * prior));
}

/// Moves `coefficients` by total / weight, first over the whole domain and then ever more locally. `sums` has the
/// totals in layer 0 and the weights in layer 1. Collective.
void add_shrunk_ratio(const Domain& domain, Field<float>& sums, std::span<float> coefficients) {
  const std::span<float> totals = sums.layer(0);
  const std::span<const float> weights = sums.layer(1);
  const auto move = [&](Index pixel, float change) {
    coefficients[pixel] += change;
    totals[pixel] -= change * weights[pixel];
  };
  std::array<mpi::ExactSum, 2> overall;
  for (Index layer = 0; layer < 2; ++layer) {
    for (const float value : sums.layer(layer)) overall.at(layer).add(value);
  }
  mpi::ExactSum::reduce(domain.world, overall);
  const auto mean = static_cast<float>(overall[0].value() / (overall[1].value() + 0.1));
  for (Index pixel = 0; pixel < std::ssize(totals); ++pixel) move(pixel, mean);

  const Box& tile = domain.tile;
  std::vector<float> scratch(2 * tile.width());
  for (const auto& [gaussian, prior] : kNeighbourhoods) {
    Smoother smoother(domain, gaussian);
    smoother.apply(sums);
    for (Index y = tile.y0; y < tile.y1; ++y) {
      const float* total = smoother.row(0, y, tile.x0, tile.width(), scratch.data());
      const float* weight = smoother.row(1, y, tile.x0, tile.width(), &scratch[tile.width()]);
      for (Index i = 0; i < tile.width(); ++i)
        move(tile.pixel_at(y, tile.x0) + i, shrunk_ratio(total[i], weight[i], prior));
    }
  }
  for (Index pixel = 0; pixel < std::ssize(totals); ++pixel)
    move(pixel, shrunk_ratio(totals[pixel], weights[pixel], kPixelPrior));
}

/// Ridge penalties on the two harmonics, as fractions of the observations. They keep an unobserved season bounded.
constexpr std::array kHarmonicRidges = {0.001, 0.01};

/// For each date: 1, and the annual harmonics made orthogonal over the observations. Without that, coordinate descent
/// converges slowly when a season is never observed, and leaves it near the annual mean.
std::vector<float> make_seasonal_basis(const Observations& observations) {
  constexpr Index kTerms = Background::kMaxTerms;
  const auto evaluate = [&](Index date) {
    const double angle = observations.domain().time.season(date);
    return std::array{1.0, std::sin(angle), std::cos(angle), std::sin(2 * angle), std::cos(2 * angle)};
  };
  const auto total_count = static_cast<double>(observations.count());
  std::array<double, kTerms * kTerms> gram{};
  for (Index date = 0; date < observations.dates(); ++date) {
    const auto terms = evaluate(date);
    const double weight = static_cast<double>(observations.count(date)) / total_count;
    for (Index i = 0; i < kTerms * kTerms; ++i) gram.at(i) += weight * terms.at(i / kTerms) * terms.at(i % kTerms);
  }
  for (Index term = 1; term < kTerms; ++term) gram.at((term * kTerms) + term) += kHarmonicRidges.at((term - 1) / 2);
  const std::vector<double> rotation = invert_cholesky_factor(gram, kTerms);
  std::vector<float> basis;
  for (Index date = 0; date < observations.dates(); ++date) {
    const auto terms = evaluate(date);
    basis.push_back(1);
    // A mean square of 1/2, like that of a sine.
    for (Index term = 1; term < kTerms; ++term)
      basis.push_back(static_cast<float>(std::inner_product(terms.begin(), terms.end(), &rotation[term * kTerms], 0.0) /
                                         std::numbers::sqrt2));
  }
  return basis;
}

}  // namespace

Background::Background(const Observations& all, Index known_dates) : offsets_(all.domain()) {
  const Observations observations = all.before(known_dates);
  const Domain& domain = observations.domain();
  const bool seasonal = domain.time.days[known_dates - 1] - domain.time.days.front() > kDaysForHarmonics &&
                        domain.time.typical_step() < 80 && observations.count() > 0;
  coefficients_ = Field<float>(domain.tile, seasonal ? kMaxTerms : 1);
  std::ranges::fill(coefficients_.layer(0), static_cast<float>(observations.mean()));
  basis_ = seasonal ? make_seasonal_basis(observations) : std::vector<float>(observations.dates(), 1);
  for (int pass = 0; pass < 2; ++pass) {
    for (Index term = 0; term < terms(); ++term) refit_term(observations, term);
    refit_date_offsets(pass == 0 ? observations : all);
  }
  measure_spread(observations);
}

void Background::refit_term(const Observations& observations, Index term) {
  // The part of the term's norm that is its ridge penalty.
  double ridge = term == 0 ? 0 : 0.5;
  const auto total_count = static_cast<double>(observations.count());
  for (Index date = 0; date < observations.dates() && term > 0; ++date)
    ridge -= std::pow(basis_[(date * terms()) + term], 2) * static_cast<double>(observations.count(date)) / total_count;
  Field<float> sums(observations.domain().tile, 2);
  observations.for_each_by_pixel(
      [&, totals = sums.layer(0), weights = sums.layer(1)](Index date, std::span<const Observation> part) {
        const float basis = basis_[(date * terms()) + term];
        for (const auto [pixel, value] : part) {
          totals[pixel] += basis * (value - at(date, pixel));
          weights[pixel] += (basis * basis) + static_cast<float>(ridge);
        }
      });
  add_shrunk_ratio(observations.domain(), sums, coefficients_.layer(term));
}

void Background::refit_date_offsets(const Observations& observations) {
  offsets_.forget();
  // Only the order of size matters, and the first date with observations gives it without a look ahead.
  Index first = 0;
  while (first + 1 < observations.dates() && observations.count(first) == 0) ++first;
  double largest = 0;
  for (const Observation& observation : observations.scene(first))
    largest = std::max<double>(largest, std::abs(observation.value));
  offsets_.fit(
      observations, [&](Index date) { return anomalies_on(observations, date); },
      observations.domain().world.reduced(largest, mpi::Reduction::max));
}

Scene Background::anomalies_on(const Observations& observations, Index date) const {
  const Loaded<Observation> scene = observations.scene(date);
  Scene rest(scene.begin(), scene.end());
  for (auto& [pixel, value] : rest) value -= at(date, pixel);
  return rest;
}

Observations Background::anomalies(const Observations& observations) const {
  std::vector<SpillableArray<Observation>> scenes(observations.dates());
  parallel_for(observations.dates(), [&](Index date) {
    scenes[date] = {observations.domain().resources.storage(), anomalies_on(observations, date)};
  });
  return observations.alone().with_scenes(std::move(scenes));
}

void Background::measure_spread(const Observations& observations) {
  count_ = deviation_ = Field<float>(observations.domain().tile);
  const std::span<float> counts = count_.values();
  const std::span<float> squares = deviation_.values();
  observations.for_each_by_pixel([&](Index date, std::span<const Observation> part) {
    for (const auto [pixel, value] : part) {
      const float anomaly = value - at(date, pixel);
      counts[pixel] += 1;
      squares[pixel] += anomaly * anomaly;
    }
  });
  for (std::size_t pixel = 0; pixel < counts.size(); ++pixel)
    squares[pixel] = std::sqrt(squares[pixel] / counts[pixel]);
}

void Background::row(Index date, Index first_pixel, std::span<float> out) const {
  for_lanes(std::ssize(out),
            [sum = out.data(), mean = &coefficients_.layer(0)[first_pixel]](Index i) { sum[i] = mean[i]; });
  offsets_.add_to(date, first_pixel, out);
  for (Index term = 1; term < terms(); ++term) {
    for_lanes(std::ssize(out),
              [sum = out.data(), basis = basis_[(date * terms()) + term],
               coefficient = &coefficients_.layer(term)[first_pixel]](Index i) { sum[i] += basis * coefficient[i]; });
  }
}

}  // namespace halocline
