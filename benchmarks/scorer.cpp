// The vector tree scorer beside XGBoost's own predictor, on a model of the study's size, on one thread.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "core/field.h"
#include "core/parallel.h"
#include "core/vectors.h"
#include "learn/trees/tree_predictor.h"
#include "learn/trees/xgboost_booster.h"

namespace halocline {
namespace {

constexpr Index kRows = 20000;
constexpr Index kColumns = 9;

/// Like the study's features: four that are always there, and five that clouds often hide.
TrainingSet generated_rows() {
  TrainingSet rows(kColumns, kRows);
  rows.features.set_rows(kRows);
  rows.targets.resize(kRows);
  for (Index row = 0; row < kRows; ++row) {
    for (Index column = 0; column < kColumns; ++column) {
      const auto value = static_cast<float>(Random(column).uniform(row));
      rows.targets[row] += std::sin((6 * value) + rows.targets[row]);
      rows.features.data(column)[row] = column >= 4 && Random(-column).uniform(row) < 0.5 ? kMissing : value;
    }
    rows.keys.push_back(row);
  }
  return rows;
}

struct Study {
  Study() {
    for (int tree = 0; tree < 500; ++tree) {
      std::vector<float> gradients(kRows);
      std::ranges::transform(booster.training_predictions(), rows.targets, gradients.begin(), std::minus());
      booster.boost(gradients, std::vector<float>(kRows, 1));
    }
  }

  TrainingSet rows = generated_rows();
  Binning binning = Binning::fit({}, rows, 256, Random(1));
  std::vector<std::uint8_t> bins = binning.bin_rows(rows.features);
  XgboostBooster booster{bins,
                         std::vector<Index>(kColumns, 256),
                         Missing::learned,
                         {{"max_depth", "6"}, {"eta", "0.05"}},
                         std::array<Index, 4>{0, 1, 2, 3}};
};

const Study& study() {
  set_thread_count(1);
  // Never destroyed: XGBoost's own state is gone by the time that statics are.
  static const Study* const trained = new Study;
  return *trained;
}

void xgboost_predictor(benchmark::State& state) {
  const std::vector<std::uint8_t> bins = study().booster.dense(study().bins);
  const std::vector<float> rows(bins.begin(), bins.end());
  while (state.KeepRunning()) benchmark::DoNotOptimize(study().booster.predict(rows));
  state.SetItemsProcessed(state.iterations() * kRows);
}

/// Binning is part of its time.
void tree_scorer(benchmark::State& state) {
  limit_vectors(static_cast<VectorSet>(state.range(0)));
  state.SetLabel(std::string(vector_set_name()));
  const Study& trained = study();
  const TreePredictor predictor(trained.binning, trained.booster.trees(), 0, 1);
  std::vector<float> predictions(kRows);
  while (state.KeepRunning()) predictor.predict(trained.rows.features, predictions);
  state.SetItemsProcessed(state.iterations() * kRows);
}

BENCHMARK(xgboost_predictor)->Unit(benchmark::kMillisecond);
BENCHMARK(tree_scorer)->DenseRange(0, 2)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace halocline
