#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/field.h"
#include "core/vectors.h"
#include "learn/trees/tree_predictor.h"
#include "learn/trees/xgboost_booster.h"

namespace halocline {
namespace {

constexpr Index kColumns = 5;

/// The first column has three values, and the last is often missing.
TrainingSet random_rows(Index count, Random random) {
  TrainingSet rows(kColumns, count);
  rows.features.set_rows(count);
  for (Index row = 0; row < count; ++row) {
    const auto value = [&](Index column) -> float& { return rows.features.data(column)[row]; };
    for (Index column = 0; column < kColumns; ++column)
      value(column) = static_cast<float>(random.branch(column).uniform(row));
    value(0) = std::floor(3 * value(0));
    rows.targets.push_back(std::sin(9 * value(1)) + (value(0) * value(2)) +
                           (value(4) > 0.7F ? 2 * value(3) : value(4)));
    if (value(4) > 0.7F) value(4) = kMissing;
    rows.keys.push_back(row);
  }
  return rows;
}

template <class Check>
void on_every_vector_set(const Check& check) {
  for (const VectorSet set : {VectorSet::baseline, VectorSet::avx2, VectorSet::avx512}) {
    limit_vectors(set);
    SCOPED_TRACE(vector_set_name());
    check();
  }
}

TEST(Binning, AValuesBinCountsTheEdgesAtOrBelowIt) {
  const TrainingSet rows = random_rows(3001, Random(1));
  for (const Index bins : {4, 31, 64, 256}) {
    const Binning binning = Binning::fit({}, rows, bins, Random(2));
    EXPECT_EQ(binning.bins(0), 4);
    EXPECT_EQ(binning.bins(1), bins);
    on_every_vector_set([&] {
      const std::vector<std::uint8_t> binned = binning.bin_rows(rows.features);
      for (Index cell = 0; cell < std::ssize(binned); ++cell) {
        const float value = rows.features.data(cell % kColumns)[cell / kColumns];
        const Index below =
            std::ranges::count_if(binning.edges()[cell % kColumns], [&](float edge) { return edge <= value; });
        ASSERT_EQ(binned[cell], std::isnan(value) ? 0 : 1 + below);
      }
    });
  }
}

TEST(TreeScorer, MatchesXgboostsOwnPredictorBitForBit) {
  const TrainingSet rows = random_rows(3001, Random(3));
  const TrainingSet fresh = random_rows(777, Random(4));
  const Binning binning = Binning::fit({}, rows, 256, Random(5));
  std::vector<Index> bins(kColumns);
  for (Index column = 0; column < kColumns; ++column) bins[column] = binning.bins(column);
  for (const Missing missing : {Missing::learned, Missing::lowest}) {
    for (const int depth : {1, 4, 5, 6, 7, 8, 10}) {
      XgboostBooster booster(binning.bin_rows(rows.features), bins, missing, {{"max_depth", std::to_string(depth)}});
      for (int tree = 0; tree < 12; ++tree) {
        std::vector<float> gradients(rows.targets.size());
        std::ranges::transform(booster.training_predictions(), rows.targets, gradients.begin(), std::minus());
        booster.boost(gradients, std::vector<float>(gradients.size(), 1));
      }
      const std::vector<std::uint8_t> binned = booster.dense(binning.bin_rows(fresh.features));
      const std::vector<float> expected = booster.predict(std::vector<float>(binned.begin(), binned.end()));
      const TreePredictor predictor(binning, booster.trees(), 0, 1);
      on_every_vector_set([&] {
        std::vector<float> predicted(expected.size());
        predictor.predict(fresh.features, predicted);
        EXPECT_EQ(predicted, expected) << "depth " << depth;
      });
    }
  }
}

}  // namespace
}  // namespace halocline
