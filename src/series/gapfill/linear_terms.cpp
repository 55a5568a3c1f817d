#include "series/gapfill/linear_terms.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "learn/linear/least_squares.h"

namespace halocline::series {
namespace {

constexpr Index kTerms = GapRow::kTerms;

/// A row lies between two knots, at reaches of 1, 4, 16, 64 and 256 steps.
struct Between {
  Between(const Table& rows, Index row) {
    constexpr Index kReaches = kLinearKnots / 2;
    const float place = std::min(rows.data(GapRow::log_reach)[row] / std::log(4.0F), kReaches - 1.0F);
    knot = std::min(static_cast<Index>(place), kReaches - 2);
    upper_share = place - static_cast<float>(knot);
    knot += rows.data(GapRow::sides)[row] < 2 ? kReaches : 0;
  }

  Index knot;
  float upper_share;
};

}  // namespace

std::vector<float> fit_linear_terms(const TrainingSet& rows, double repeats) {
  std::array<std::vector<std::pair<Index, float>>, kLinearKnots> weighted;
  for (Index row = 0; row < rows.features.rows(); ++row) {
    const Between place(rows.features, row);
    // Rows with huge terms would settle the weights by themselves.
    float size = 0;
    for (Index term = 0; term < kTerms; ++term) {
      if (term != GapRow::own_means + 3 && term != GapRow::linked_means + 3)
        size += rows.features.data(term)[row] * rows.features.data(term)[row];
    }
    const float damping = 1 / (1 + (size / 30));
    if (place.upper_share < 1) weighted[place.knot].emplace_back(row, std::sqrt(damping * (1 - place.upper_share)));
    if (place.upper_share > 0) weighted[place.knot + 1].emplace_back(row, std::sqrt(damping * place.upper_share));
  }
  std::vector<float> weights;
  for (Index knot = 0; knot < kLinearKnots; ++knot) {
    const Index count = std::ssize(weighted[knot]);
    // The rows of a long gap share most of their error.
    const double prior = std::sqrt(15 * std::max(1.0, repeats) * std::pow(2, knot % (kLinearKnots / 2)));
    for (const double weight : least_squares(count + kTerms, kTerms, [&](Index at, std::span<double> terms) {
           if (at >= count) {
             std::ranges::fill(terms, 0);
             terms[at - count] = prior;
             return at - count == GapRow::kriged ? prior : 0;
           }
           const auto [row, root] = weighted[knot][at];
           for (Index term = 0; term < kTerms; ++term) terms[term] = root * rows.features.data(term)[row];
           return double{root * rows.targets[row]};
         }))
      weights.push_back(static_cast<float>(weight));
  }
  return weights;
}

void apply_linear_terms(std::span<const float> weights, Table& rows) {
  for (Index row = 0; row < rows.rows(); ++row) {
    const Between place(rows, row);
    const float* lower = &weights[place.knot * kTerms];
    float sum = 0;
    for (Index term = 0; term < kTerms; ++term)
      sum += rows.data(term)[row] * (lower[term] + (place.upper_share * (lower[kTerms + term] - lower[term])));
    rows.data(GapRow::linear)[row] = sum;
  }
}

}  // namespace halocline::series
