#include "learn/trees/shap.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>

#include "core/parallel.h"
#include "learn/blend.h"
#include "learn/local_regressor.h"
#include "learn/trees/tree_predictor.h"

namespace halocline {
namespace {

/// Exact values take about a microsecond for each node and row.
constexpr std::size_t kMaxExactNodes = 100000;
constexpr Index kPermutationCount = 32;

/// A column on the way down a tree: the share of the background that comes this way, and whether the row does.
struct Condition {
  Index column;
  double share;
  bool met;
};

class TreeShap {
 public:
  TreeShap(const TreePredictor& model, const Table& background) : model_(&model), covers_(model.trees().nodes.size()) {
    const std::vector<std::uint8_t> bins = model.binning().bin_rows(background);
    for (const std::int32_t root : model.trees().roots) {
      for (Index row = 0; row < background.rows(); ++row) {
        Index at = root;
        for (; !node(at).is_leaf(); at = child(at, &bins[row * model.columns()])) ++covers_[at];
        ++covers_[at];
      }
    }
  }

  /// Adds to `values`, which has a number for each column.
  void descend(Index at, const std::uint8_t* bins, std::vector<Condition>& path, std::span<double> values) const {
    if (node(at).is_leaf()) return share_out(model_->scale() * node(at).value, path, values);
    const Index place = std::ranges::find(path, node(at).column, &Condition::column) - path.begin();
    const bool fresh = place == std::ssize(path);
    if (fresh) path.push_back({node(at).column, 1, true});
    const Condition before = path[place];
    for (const Index next : {node(at).left, node(at).left + 1}) {
      path[place].share = covers_[next] > 0 ? before.share * covers_[next] / covers_[at] : 0;
      path[place].met = before.met && next == child(at, bins);
      if (path[place].met || path[place].share > 0) descend(next, bins, path, values);
    }
    path[place] = before;
    if (fresh) path.pop_back();
  }

 private:
  [[nodiscard]] const TreeEnsemble::Node& node(Index at) const { return model_->trees().nodes[at]; }
  [[nodiscard]] Index child(Index at, const std::uint8_t* bins) const {
    return node(at).left + (node(at).sends_right(bins[node(at).column]) ? 1 : 0);
  }

  /// Given some columns, a leaf counts with the product of `met` over those and of `share` over the rest. A column's
  /// Shapley value in that game is (met - share) times the integral from 0 to 1 of the others' product of
  /// share + t (met - share), a polynomial in t.
  static void share_out(double leaf, std::span<const Condition> path, std::span<double> values) {
    std::array<double, 202> factors;
    for (const Condition& own : path) {
      Index degree = 0;
      factors[0] = 1;
      for (const Condition& other : path) {
        if (&other == &own) continue;
        const double slope = (other.met ? 1 : 0) - other.share;
        factors[++degree] = 0;
        for (Index i = degree; i > 0; --i) factors[i] = (factors[i] * other.share) + (factors[i - 1] * slope);
        factors[0] *= other.share;
      }
      double integral = 0;
      for (Index i = 0; i <= degree; ++i) integral += factors[i] / static_cast<double>(i + 1);
      values[own.column] += leaf * ((own.met ? 1 : 0) - own.share) * integral;
    }
  }

  const TreePredictor* model_;
  /// The background rows that reach each node.
  std::vector<double> covers_;
};

double mean_prediction(const Predictor& model, const Table& rows) {
  std::vector<float> predictions(rows.rows());
  model.predict(rows, predictions);
  return std::accumulate(predictions.begin(), predictions.end(), 0.0) / static_cast<double>(rows.rows());
}

void add_exact(const TreePredictor& model, const Table& background, const Table& rows, double weight, Shap& shap) {
  const TreeShap trees(model, background);
  const std::vector<std::uint8_t> bins = model.binning().bin_rows(rows);
  shap.base += weight * mean_prediction(model, background);
  parallel_for(rows.rows(), [&](Index row) {
    std::vector<double> values(rows.columns());
    std::vector<Condition> path;
    for (const std::int32_t root : model.trees().roots) trees.descend(root, &bins[row * rows.columns()], path, values);
    for (Index column = 0; column < rows.columns(); ++column) shap.values.data(column)[row] += weight * values[column];
  });
}

/// Turns a background row into the explained one, column by column, and credits each with the change that it makes.
void add_sampled(const Predictor& model, const Table& background, const Table& rows, double weight, Random random,
                 Shap& shap) {
  const Index columns = rows.columns();
  std::vector<Index> drawn(kPermutationCount);
  for (Index i = 0; i < kPermutationCount; ++i) drawn[i] = random.below(background.rows(), i);
  const Table starts = get_rows(background, drawn);
  shap.base += weight * mean_prediction(model, starts);
  parallel_for(rows.rows(), [&](Index row) {
    Table steps(columns, columns + 1);
    steps.set_rows(columns + 1);
    std::vector<float> predictions(columns + 1);
    for (Index start = 0; start < kPermutationCount; ++start) {
      const std::vector<Index> turns = shuffled(columns, random.branch(row).branch(start));
      for (Index column = 0; column < columns; ++column) {
        std::ranges::fill(steps.column(column), rows.data(column)[row]);
        std::fill_n(steps.data(column), turns[column] + 1, starts.data(column)[start]);
      }
      model.predict(steps, predictions);
      for (Index column = 0; column < columns; ++column)
        shap.values.data(column)[row] +=
            weight * (predictions[turns[column] + 1] - predictions[turns[column]]) / kPermutationCount;
    }
  });
}

void add_values(const Predictor& model, const Table& background, const Table& rows, double weight, Random random,
                Shap& shap) {
  if (const auto* mean = dynamic_cast<const MeanPredictor*>(&model)) {
    for (const auto& member : mean->members())
      add_values(*member, background, rows, weight / static_cast<double>(mean->members().size()), random, shap);
    return;
  }
  const auto* trees = dynamic_cast<const TreePredictor*>(&model);
  if (trees != nullptr && trees->trees().nodes.size() <= kMaxExactNodes)
    return add_exact(*trees, background, rows, weight, shap);
  add_sampled(model, background, rows, weight, random, shap);
}

}  // namespace

Shap shap_values(const Predictor& model, const Table& background, const Table& rows, Random random) {
  Shap shap{.values = Columns<double>(rows.columns(), rows.rows())};
  shap.values.set_rows(rows.rows());
  add_values(model, background, rows, 1, random, shap);
  return shap;
}

}  // namespace halocline
