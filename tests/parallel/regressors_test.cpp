#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/field.h"
#include "learn/kernel/knn.h"
#include "learn/trees/forest.h"
#include "support/world.h"

namespace halocline::test {
namespace {

constexpr Index kRows = 900;

/// Every `step`-th row from `first`. The columns differ in scale, and the last is missing where the target jumps.
TrainingSet get_rows(Random random, Index first = 0, Index step = 1) {
  TrainingSet rows(3, kRows);
  for (Index key = first; key < kRows; key += step) {
    const auto draw = [&](Index column) { return static_cast<float>(random.branch(column).uniform(key)); };
    const std::array values = {draw(0), 1000 * draw(1), draw(2) > 0.8F ? kMissing : draw(2)};
    for (Index column = 0; column < 3; ++column) rows.features.data(column)[rows.keys.size()] = values.at(column);
    rows.targets.push_back(std::sin(5 * draw(0)) + draw(1) + (draw(2) > 0.8F ? 2.0F : 0.0F));
    rows.keys.push_back(key);
  }
  rows.features.set_rows(std::ssize(rows.keys));
  return rows;
}

std::vector<float> predicted_by(const Predictor& predictor, Random random = Random(2)) {
  std::vector<float> predicted(kRows);
  predictor.predict(get_rows(random).features, predicted);
  return predicted;
}

std::unique_ptr<const Predictor> fitted(const Regressor& regressor, const mpi::Communicator& ranks) {
  return regressor.fit(ranks, get_rows(Random(1), ranks.rank(), ranks.size()), Random(3));
}

TEST(Forest, LearnsAFunctionWithMissingValuesAlikeOnAnyRankCount) {
  for (const auto kind : {ForestOptions::Kind::random_forest, ForestOptions::Kind::extra_trees}) {
    const Forest forest({.kind = kind, .trees = 21});
    const std::vector<float> predicted = predicted_by(*fitted(forest, world()));
    EXPECT_EQ(predicted, predicted_by(*fitted(forest, {})));
    const std::vector<float> targets = get_rows(Random(2)).targets;
    double squares = 0;
    for (Index row = 0; row < kRows; ++row) squares += std::pow(predicted[row] - targets[row], 2);
    EXPECT_LT(std::sqrt(squares / kRows), 0.13);
  }
}

TEST(Forest, TheQuantilesOfItsTreesEncloseItsMean) {
  Archive archive;
  const auto model = fitted(Forest({.trees = 9}), world());
  model->save(archive);
  const std::vector<float> mean = predicted_by(*model);
  const std::vector<float> lowest = predicted_by(*Forest({.quantile = 0}).load(archive));
  const std::vector<float> highest = predicted_by(*Forest({.quantile = 1}).load(archive));
  Index inside = 0;
  for (Index row = 0; row < kRows; ++row) inside += lowest[row] < mean[row] && mean[row] < highest[row] ? 1 : 0;
  // On a few rows all trees agree.
  EXPECT_GT(inside, kRows - 10);
}

TEST(Knn, AgreesWithComparingEveryRow) {
  TrainingSet known = get_rows(Random(1));
  TrainingSet fresh = get_rows(Random(2));
  for (Index column = 0; column < 3; ++column) {
    std::vector<double> present;
    std::ranges::copy_if(known.features.column(column), std::back_inserter(present),
                         [](float value) { return !std::isnan(value); });
    const double mean = std::reduce(present.begin(), present.end()) / static_cast<double>(present.size());
    double squares = 0;
    for (const double value : present) squares += std::pow(value - mean, 2);
    for (Table* table : {&known.features, &fresh.features}) {
      for (float& value : table->column(column))
        value = std::isnan(value) ? 0 : static_cast<float>((value - mean) / std::sqrt(squares / kRows));
    }
  }
  for (const Index p : {1, 2}) {
    const std::vector<float> predicted = predicted_by(*fitted(Knn({.p = p}), world()));
    for (Index row = 0; row < kRows; row += 15) {
      std::vector<std::pair<double, float>> others;
      for (Index other = 0; other < kRows; ++other) {
        double sum = 0;
        for (Index column = 0; column < 3; ++column)
          sum += std::pow(std::abs(fresh.features.data(column)[row] - known.features.data(column)[other]), p);
        others.emplace_back(p == 2 ? std::sqrt(sum) : sum, known.targets[other]);
      }
      std::ranges::sort(others);
      double total = 0;
      double weights = 0;
      for (const auto& [distance, target] : std::span(others).first(5)) {
        total += target / distance;
        weights += 1 / distance;
      }
      EXPECT_NEAR(predicted[row], total / weights, 1e-3);
    }
  }
}

}  // namespace
}  // namespace halocline::test
