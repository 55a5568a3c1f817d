#include "learn/trees/boosting.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/world.h"

namespace halocline::test {
namespace {

constexpr Index kBoostingRowCount = 3000;

/// Every `step`-th row from `first`, of a table whose targets are tiny and far from zero.
TrainingSet rows_from(Index first, Index step) {
  TrainingSet rows(4, kBoostingRowCount);
  for (Index key = first; key < kBoostingRowCount; key += step) {
    const auto value = [&](Index column) -> float& { return rows.features.data(column)[rows.keys.size()]; };
    for (Index column = 0; column < 4; ++column) value(column) = static_cast<float>(Random(column).uniform(key));
    rows.targets.push_back(1e-6F * (50 + std::sin(6 * value(0)) + (value(1) * value(2))));
    rows.keys.push_back(key);
  }
  rows.features.set_rows(std::ssize(rows.keys));
  return rows;
}

std::vector<float> predictions(const mpi::Communicator& ranks, Index worker_rows) {
  const Boosting boosting(
      {.trees = 25, .learning_rate = 0.3, .max_depth = 4, .column_share = 0.75, .worker_rows = worker_rows});
  // With several ranks, the first has no rows of its own.
  const Index holders = std::max(1, ranks.size() - 1);
  const Index first = ranks.size() > 1 && ranks.is_root() ? kBoostingRowCount : ranks.rank() % holders;
  std::vector<float> predicted(kBoostingRowCount);
  boosting.fit(ranks, rows_from(first, holders), Random(7))->predict(rows_from(0, 1).features, predicted);
  return predicted;
}

TEST(Boosting, LearnsAFunctionOfAnyScale) {
  const std::vector<float> predicted = predictions(world(), 100);
  const std::vector<float> targets = rows_from(0, 1).targets;
  double squares = 0;
  for (Index row = 0; row < kBoostingRowCount; ++row) squares += std::pow(1e6 * (predicted[row] - targets[row]), 2);
  EXPECT_LT(std::sqrt(squares / kBoostingRowCount), 0.08);
}

TEST(Boosting, GivesOneModelForAnyNumberOfWorkers) {
  const std::vector<float> alone = predictions({}, kBoostingRowCount);
  for (const Index worker_rows : {kBoostingRowCount, kBoostingRowCount / 2, Index{1}})
    EXPECT_EQ(predictions(world(), worker_rows), alone) << worker_rows;
}

}  // namespace
}  // namespace halocline::test
