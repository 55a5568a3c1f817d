#include <gmock/gmock.h>
#include <svm.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/vectors.h"
#include "evaluate/masking/table_splits.h"
#include "evaluate/scoring/table_scores.h"
#include "learn/correlation.h"
#include "learn/linear/curves.h"
#include "learn/local_regressor.h"
#include "learn/trees/shap.h"
#include "learn/trees/tree_predictor.h"
#include "retrieve/models.h"
#include "retrieve/train/selection.h"

namespace halocline {
namespace {

using Rule = std::function<double(double, double, double)>;

/// Columns from -1 to 1, of which the target depends on the first three.
TrainingSet rows_following(const Rule& rule, Index count, Index seed, Index columns = 4) {
  const Random random(seed);
  TrainingSet rows(columns, count);
  rows.features.set_rows(count);
  for (Index row = 0; row < count; ++row) {
    for (Index column = 0; column < columns; ++column)
      rows.features.data(column)[row] = static_cast<float>((2 * random.uniform((row * columns) + column)) - 1);
    const auto at = [&](Index column) { return rows.features.data(column)[row]; };
    rows.targets.push_back(static_cast<float>(rule(at(0), at(1), at(2))));
    rows.keys.push_back(row);
  }
  return rows;
}

std::vector<float> predictions_of(const Predictor& model, const Table& rows) {
  std::vector<float> predictions(rows.rows());
  model.predict(rows, predictions);
  return predictions;
}

double compute_error(const Regressor& regressor, const Rule& rule) {
  const TrainingSet unseen = rows_following(rule, 200, 2);
  const auto model = regressor.fit({}, rows_following(rule, 400, 1), Random(0));
  return TableScores::of(unseen.targets, predictions_of(*model, unseen.features)).rmse;
}

double wavy(double a, double b, double c) { return 10 + std::sin(2 * a) + (b * b) - (0.5 * c); }

TEST(Curves, RecoverTheirOwnFormulas) {
  const ModelSettings settings;
  EXPECT_LT(compute_error(*settings.make("linear"), [](double a, double b, double) { return 3 + (2 * a) - b; }), 1e-5);
  EXPECT_LT(compute_error(*settings.make("quadratic"), [](double a, double b, double c) { return (a * b) + (c * c); }),
            1e-5);
  EXPECT_LT(
      compute_error(*settings.make("cubic"), [](double a, double b, double c) { return (a * b * c) + (a * a * a); }),
      1e-5);
  EXPECT_LT(
      compute_error(*settings.make("exponential"), [](double a, double, double) { return 0.86 * std::exp(-3 * a); }),
      1e-3);
  const Rule two = [](double a, double b, double) { return (0.3 * a) + b; };
  EXPECT_NEAR(compute_error(Curve({.best_input = true}), two), 0.3 / std::sqrt(3), 0.02);
}

class EachModel : public testing::TestWithParam<const char*> {};

TEST_P(EachModel, LearnsACurvedFunction) {
  // The target's deviation is 0.87, and a plane leaves 0.35.
  EXPECT_LT(compute_error(*ModelSettings().make(GetParam()), wavy), 0.16);
}

TEST_P(EachModel, TakesGapsAndPredictsAlikeAfterSavingAndWithAvx2) {
  TrainingSet rows = rows_following(wavy, 70, 1);
  for (Index row = 0; row < 70; row += 3) rows.features.data(row % 4)[row] = std::nanf("");
  std::ranges::fill(rows.features.column(3), std::nanf(""));
  const auto regressor = ModelSettings().make(GetParam());
  const auto model = regressor->fit({}, rows, Random(0));
  const std::vector<float> predictions = predictions_of(*model, rows.features);
  EXPECT_THAT(predictions, testing::Each(testing::FloatNear(10, 3)));
  Archive archive;
  model->save(archive);
  EXPECT_EQ(predictions_of(*regressor->load(archive), rows.features), predictions);

  limit_vectors(VectorSet::avx2);
  EXPECT_EQ(predictions_of(*regressor->fit({}, rows, Random(0)), rows.features), predictions);
  limit_vectors(VectorSet::avx512);
}

TEST_P(EachModel, KeepsAConstantTarget) {
  const TrainingSet rows = rows_following([](double, double, double) { return 4; }, 8, 1);
  EXPECT_THAT(predictions_of(*ModelSettings().make(GetParam())->fit({}, rows, Random(0)), rows.features),
              testing::Each(testing::FloatNear(4, 1e-5F)));
}

TEST_P(EachModel, HasShapValuesThatSumToThePrediction) {
  const TrainingSet rows = rows_following(wavy, 100, 1);
  const auto model = ModelSettings().make(GetParam())->fit({}, rows, Random(0));
  const Table explained = rows_following(wavy, 10, 2).features;
  const Shap shap = shap_values(*model, rows.features, explained, Random(0));
  const std::vector<float> predictions = predictions_of(*model, explained);
  for (Index row = 0; row < explained.rows(); ++row) {
    double sum = shap.base;
    for (Index column = 0; column < explained.columns(); ++column) sum += shap.values.data(column)[row];
    EXPECT_NEAR(sum, predictions[row], 1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(Retrieval, EachModel,
                         testing::Values("cubic", "svr", "network", "xgboost", "lightgbm", "catboost", "blend"));

TEST(Svr, PredictsAsLibsvmDoes) {
  TrainingSet rows = rows_following(wavy, 150, 1);
  ModelSettings settings;
  settings.assign("svr.search=none");
  const std::vector<float> ours = predictions_of(*settings.make("svr")->fit({}, rows, Random(0)), rows.features);

  const Scaling scaling = Scaling::take_from(rows);
  std::vector<std::array<svm_node, 5>> nodes(150);
  std::vector<svm_node*> starts(150);
  for (Index row = 0; row < 150; ++row) {
    for (int i = 0; i < 5; ++i) nodes[row][i] = i < 4 ? svm_node{i, rows.features.data(i)[row]} : svm_node{-1, 0};
    starts[row] = nodes[row].data();
  }
  std::vector<double> targets(rows.targets.begin(), rows.targets.end());
  const svm_problem problem{150, targets.data(), starts.data()};
  const svm_parameter parameters{
      .svm_type = EPSILON_SVR, .kernel_type = RBF, .gamma = 0.25, .cache_size = 10, .eps = 1e-3, .C = 3, .p = 0.1};
  svm_model* model = svm_train(&problem, &parameters);
  for (Index row = 0; row < 150; ++row)
    EXPECT_NEAR(ours[row], scaling.target.restored(static_cast<float>(svm_predict(model, starts[row]))), 3e-3);
  svm_free_and_destroy_model(&model);
}

/// The trees' mean output when only the columns in `known` are those of row 0.
double expected_sum(const TreeEnsemble& trees, Index at, std::span<const std::uint8_t> bins,
                    const std::vector<Index>& here, unsigned known) {
  const TreeEnsemble::Node& node = trees.nodes[at];
  if (node.is_leaf()) return node.value;
  std::array<std::vector<Index>, 2> sides;
  for (const Index row : here) sides.at(node.sends_right(bins[(3 * row) + node.column]) ? 1 : 0).push_back(row);
  double sum = 0;
  for (const int side : {0, 1}) {
    const bool own = node.sends_right(bins[node.column]) == (side == 1);
    const double share = ((known >> node.column) & 1U) != 0
                             ? (own ? 1 : 0)
                             : static_cast<double>(sides.at(side).size()) / static_cast<double>(here.size());
    if (share > 0) sum += share * expected_sum(trees, node.left + side, bins, sides.at(side), known);
  }
  return sum;
}

TEST(Shap, TreeValuesAreShapleysByEnumeration) {
  const TrainingSet rows = rows_following([](double a, double b, double c) { return (a * b) + c; }, 100, 1, 3);
  ModelSettings settings;
  settings.assign("trees=20");
  const auto model = settings.make("xgboost")->fit({}, rows, Random(0));
  const auto& trees = dynamic_cast<const TreePredictor&>(*model);
  const auto worth = [&](unsigned known) {
    double sum = 0;
    for (const Index root : trees.trees().roots)
      sum +=
          trees.scale() * expected_sum(trees.trees(), root, trees.binning().bin_rows(rows.features), rows.keys, known);
    return sum;
  };
  std::array<double, 3> shapley{};
  std::array order = {0U, 1U, 2U};
  do {
    for (unsigned known = 0; const unsigned column : order) {
      shapley.at(column) += (worth(known | (1U << column)) - worth(known)) / 6;
      known |= 1U << column;
    }
  } while (std::ranges::next_permutation(order).found);
  const Shap shap = shap_values(*model, rows.features, rows.features, Random(0));
  for (Index column = 0; column < 3; ++column) EXPECT_NEAR(shap.values.data(column)[0], shapley.at(column), 1e-6);
}

TEST(Selection, GeneticSearchFindsColumnsThatCorrelationMisses) {
  const TrainingSet rows =
      rows_following([](double a, double b, double c) { return (a * a) + (b * b) + (0.5 * c); }, 300, 1, 10);
  using enum SelectionOptions::Method;
  EXPECT_THAT(select_columns({}, rows, rows.keys, {pearson, 1}, Random(0)), testing::ElementsAre(2));
  EXPECT_THAT(select_columns({}, rows, rows.keys, {.method = genetic, .population = 16, .generations = 8}, Random(0)),
              testing::AllOf(testing::IsSupersetOf({0, 1, 2}), testing::SizeIs(testing::Le(5))));
}

TEST(TableScores, MatchValuesWorkedByHand) {
  const std::vector<float> observed = {1, 2, 4, 0};
  const std::vector<float> predicted = {2, 2, 3, 1};
  const TableScores scores = TableScores::of(observed, predicted);
  EXPECT_NEAR(scores.rmse, std::sqrt(0.75), 1e-9);
  EXPECT_NEAR(scores.mae, 0.75, 1e-9);
  EXPECT_NEAR(scores.bias, 0.25, 1e-9);
  EXPECT_NEAR(scores.mape, 125.0 / 3, 1e-9);
  EXPECT_NEAR(scores.r2, 1 - (3 / 8.75), 1e-6);
  EXPECT_NEAR(scores.r, 4 / std::sqrt(17.5), 1e-9);
  EXPECT_NEAR(spearman(observed, predicted), 4.5 / std::sqrt(22.5), 1e-9);
}

TEST(TableSplits, TestEveryRowOnceAndKeepGroupsTogether) {
  for (Index seed = 0; seed < 20; ++seed) {
    const Random random(seed);
    std::vector<Index> groups(30 + seed);
    for (Index row = 0; row < std::ssize(groups); ++row) groups[row] = random.below(3 + seed, row);
    std::vector<Fold> folds = k_folds(groups, 5, random);
    std::vector<Index> tests(groups.size());
    for (const Fold& fold : folds) {
      for (const Index row : fold.test) ++tests[row];
    }
    EXPECT_THAT(tests, testing::Each(1));
    folds.push_back(random_holdout(groups, 0.3, random));
    folds.push_back(latest_holdout(groups, 0.3));
    for (const Fold& fold : folds) {
      EXPECT_EQ(fold.train.size() + fold.test.size(), groups.size());
      for (const Index taught : fold.train) {
        for (const Index tested : fold.test) ASSERT_NE(groups[taught], groups[tested]);
      }
    }
    for (const Index taught : folds.back().train) EXPECT_LT(groups[taught], groups[folds.back().test.front()]);
  }
}

}  // namespace
}  // namespace halocline
