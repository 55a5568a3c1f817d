#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "evaluate/scoring/table_scores.h"
#include "learn/linear/best_subset.h"
#include "learn/linear/least_squares.h"
#include "learn/studies/tfwo.h"
#include "retrieve/models.h"
#include "support/networks.h"

namespace halocline {
namespace {

using Row = std::array<double, 4>;
using Law = std::function<double(const Row&)>;

TrainingSet rows_of_law(const Law& law, Index count, Index seed) {
  const std::vector<float> numbers = test::noise(4 * count, Random(seed));
  TrainingSet rows(4, count);
  rows.features.set_rows(count);
  for (Index key = 0; key < count; ++key) {
    Row row{};
    for (Index column = 0; column < 4; ++column)
      row[column] = rows.features.data(column)[key] = numbers[(4 * key) + column];
    rows.targets.push_back(static_cast<float>(law(row)));
    rows.keys.push_back(key);
  }
  return rows;
}

/// The RMSE on new rows, of the model as a reader with default settings loads it.
double compute_station_error(const std::string& model, const Law& law,
                             const std::vector<std::string>& assignments = {}) {
  ModelSettings settings;
  for (const std::string& assignment : assignments) settings.assign(assignment);
  Archive archive;
  settings.make(model)->fit({}, rows_of_law(law, 800, 1), Random(0))->save(archive);
  const TrainingSet unseen = rows_of_law(law, 300, 2);
  std::vector<float> predictions(300);
  ModelSettings().make(model)->load(archive)->predict(unseen.features, predictions);
  return TableScores::of(unseen.targets, predictions).rmse;
}

TEST(StationStudy, TheMarquardtNetworkRecoversTwoTanhUnits) {
  EXPECT_LT(compute_station_error(
                "mlp", [](const Row& x) { return 3 + std::tanh((2 * x[0]) - x[1]) - (2 * std::tanh(x[2] + 0.5)); }),
            1e-3);
}

TEST(StationStudy, AnfisRecoversTwoFuzzyRules) {
  const Law law = [](const Row& x) {
    const double low = std::exp(-2 * std::pow(x[0] + 0.5, 2));
    const double high = std::exp(-2 * std::pow(x[0] - 0.5, 2));
    return ((low * (1 + (2 * x[1]))) + (high * (x[2] - x[1]))) / (low + high);
  };
  EXPECT_GT(compute_station_error("linear", law), 0.5);
  EXPECT_LT(compute_station_error("anfis", law), 0.02);
}

TEST(StationStudy, GmdhRecoversAQuadraticAndItsSquare) {
  const Law quadratic = [](const Row& x) { return 1 + x[1] + (2 * x[1] * x[3]) - (x[3] * x[3]); };
  EXPECT_LT(compute_station_error("gmdh", quadratic), 1e-3);
  const Law deeper = [](const Row& x) { return (x[0] * x[1]) + x[0] + (x[2] * x[2]) + (0.5 * x[3]); };
  EXPECT_LT(compute_station_error("gmdh", deeper), 0.3 * compute_station_error("gmdh", deeper, {"layers=1"}));
}

TEST(StationStudy, NonlinearGmdhFindsPowersThatNoQuadraticHas) {
  const Law law = [](const Row& x) { return std::pow(1 + (x[0] / 2), -2.5) * std::pow(1 + (x[2] / 2), 1.5); };
  EXPECT_GT(compute_station_error("gmdh", law, {"layers=1"}), 0.2);
  EXPECT_LT(compute_station_error("ngmdh-tfwo", law, {"layers=1", "iterations=60"}), 0.03);
}

TEST(StationStudy, CartRecoversTwoPlanes) {
  const Law law = [](const Row& x) { return x[0] > 0 ? 5 + x[1] : (2 * x[2]) - x[3]; };
  const TrainingSet rows = rows_of_law(law, 800, 1);
  Table unseen = rows_of_law(law, 100, 2).features;
  for (float& value : unseen.column(0)) value += value > 0 ? 0.05F : -0.05F;
  std::vector<float> predictions(100);
  ModelSettings().make("cart")->fit({}, rows, Random(0))->predict(unseen, predictions);
  EXPECT_THAT(predictions, testing::Pointwise(testing::FloatNear(0.02F), rows_of_law(law, 100, 2).targets));
}

/// The first of four steps, remembered until the last.
double remembered(const Row& x) { return x[0] + (x[3] * x[3]); }

TEST(StationStudy, TheLstmRemembersItsFirstStep) {
  SKIP_WITHOUT_NETWORKS();
  EXPECT_LT(compute_station_error("lstm", remembered, {"steps=4", "hidden=12", "epochs=25", "learning_rate=0.02"}),
            0.06);
}

TEST(StationStudy, TheSwarmTeachesAnLstmToRemember) {
  const double taught = compute_station_error("lstm-tfwo", remembered, {"steps=4"});
  EXPECT_LT(taught, 0.15);
  EXPECT_LT(taught, 0.6 * compute_station_error("lstm-tfwo", remembered, {"steps=4", "iterations=1"}));
}

TEST(StationStudy, EveryModelTakesAConstantAndMissingValues) {
  for (const char* model : {"mlp", "anfis", "gmdh", "ngmdh-tfwo", "lstm-tfwo", "cart"}) {
    TrainingSet rows = rows_of_law([](const Row&) { return 4; }, 8, 1);
    std::ranges::fill(rows.features.column(1), std::nanf(""));
    std::vector<float> predictions(8);
    ModelSettings().make(model)->fit({}, rows, Random(0))->predict(rows.features, predictions);
    EXPECT_THAT(predictions, testing::Each(4)) << model;
  }
}

TEST(StationStudy, TfwoFindsTheBottomOfARippledBowl) {
  const auto cost = [](std::span<const double> place) {
    double sum = 0;
    for (const double value : place) sum += std::pow(value - 1.5, 2) + 1 - std::cos(6 * (value - 1.5));
    return sum;
  };
  EXPECT_THAT(minimise_by_tfwo(cost, 4, -5, 5, {30, 300}, Random(1)), testing::Each(testing::DoubleNear(1.5, 1e-3)));
}

TEST(StationStudy, TheBestSubsetIsThatOfSeparateRegressions) {
  for (Index seed = 0; seed < 5; ++seed) {
    TrainingSet rows = rows_of_law([](const Row& x) { return x[0] - (0.2 * x[2]); }, 60, seed);
    std::ranges::transform(rows.targets, test::noise(60, Random(99), 0.5), rows.targets.begin(), std::plus());
    const auto squared_error = [&](unsigned subset) {
      const auto get_terms = [&](Index row, std::span<double> terms) {
        for (Index column = 0; column < 4; ++column)
          terms[column] = ((subset >> column) & 1U) != 0 ? rows.features.data(column)[row] : 0;
        terms[4] = 1;
        return rows.targets[row];
      };
      const std::vector<double> weights = least_squares(60, 5, get_terms);
      double sum = 0;
      for (Index row = 0; row < 60; ++row) {
        std::array<double, 5> terms{};
        double miss = get_terms(row, terms);
        for (Index term = 0; term < 5; ++term) miss -= weights[term] * terms[term];
        sum += miss * miss;
      }
      return sum;
    };
    const auto cp = [&](unsigned subset) {
      return (squared_error(subset) / (squared_error(15) / 55)) - 60 + (2 * (std::popcount(subset) + 1));
    };
    const Subset best = best_subset(rows);
    unsigned found = 0;
    for (const Index column : best.columns) found |= 1U << column;
    EXPECT_EQ(found, std::ranges::min(std::views::iota(1U, 16U), {}, cp));
    EXPECT_NEAR(best.cp, cp(found), 1e-3);
  }
}

TEST(StationStudy, ScoresFollowTheirDefinitions) {
  const TableScores scores = TableScores::of(std::array{1.F, 2.F, 3.F, 6.F}, std::array{2.F, 2.F, 4.F, 4.F});
  EXPECT_DOUBLE_EQ(scores.nrmse, std::sqrt(1.5) / 5);
  EXPECT_NEAR(scores.r2, 1 - (6.0 / 14), 1e-6);
  EXPECT_DOUBLE_EQ(scores.agreement, 1 - (6.0 / 30));
}

}  // namespace
}  // namespace halocline
