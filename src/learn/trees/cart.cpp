#include "learn/trees/cart.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

#include "learn/linear/least_squares.h"
#include "learn/row_model.h"

namespace halocline {
namespace {

constexpr Index kMaxRows = 100000;
constexpr Index kLeaf = -1;

/// A node's shape is its column and its right child; the left one follows it. Its weights are its cut, the lowest and
/// highest answer, and its regression.
constexpr Index kRegression = 3;
Index node_size(Index columns) { return kRegression + columns + 1; }

double leaf_value(const double* node, std::span<const double> row) {
  return std::clamp(affine(node + kRegression, row), node[1], node[2]);
}

double output(const RowFormula& formula, std::span<const double> row) {
  const Index size = node_size(std::ssize(row));
  Index node = 0;
  while (formula.shape[2 * node] != kLeaf)
    node = row[formula.shape[2 * node]] <= formula.weights[node * size] ? node + 1 : formula.shape[(2 * node) + 1];
  return leaf_value(&formula.weights[node * size], row);
}

struct CartSplit {
  Index column = kLeaf;
  double value = 0;
  double gain = 1e-9;
};

CartSplit best_cut(const DenseRows& rows, std::span<const Index> inside, Index fewest) {
  const Index count = std::ssize(inside);
  CartSplit best;
  double total = 0;
  for (const Index row : inside) total += rows.targets[row];
  std::vector<std::pair<double, double>> sorted(count);
  for (Index column = 0; column < rows.columns; ++column) {
    std::ranges::transform(inside, sorted.begin(),
                           [&](Index row) { return std::pair{rows[row][column], rows.targets[row]}; });
    std::ranges::sort(sorted);
    double excess = 0;
    for (Index left = 1; left <= count - fewest; ++left) {
      excess += sorted[left - 1].second - (total / static_cast<double>(count));
      const double gain = excess * excess * static_cast<double>(count) / static_cast<double>(left * (count - left));
      if (left >= fewest && gain > best.gain && sorted[left - 1].first < sorted[left].first)
        best = {column, std::midpoint(sorted[left - 1].first, sorted[left].first), gain};
    }
  }
  return best;
}

void add_leaf(const DenseRows& rows, std::span<const Index> inside, RowFormula& formula) {
  const auto [lowest, highest] =
      std::ranges::minmax(inside | std::views::transform([&](Index row) { return rows.targets[row]; }));
  const double middle = std::midpoint(lowest, highest);
  // About the leaf's own centre, the ridge flattens the plane and does not move it.
  std::vector<double> centre(rows.columns);
  for (const Index row : inside) {
    for (Index column = 0; column < rows.columns; ++column)
      centre[column] += rows[row][column] / static_cast<double>(inside.size());
  }
  std::vector<double> weights =
      NormalEquations(std::ssize(inside), rows.columns + 1, [&](Index at, std::span<double> terms) {
        terms.front() = 1;
        std::ranges::transform(rows[inside[at]], centre, &terms[1], std::minus());
        return rows.targets[inside[at]] - middle;
      }).solve(0.1);
  weights.front() += middle - (affine(weights.data(), centre) - weights.front());
  const double spare = 0.2 * (highest - lowest);
  formula.shape.insert(formula.shape.end(), {kLeaf, 0});
  formula.weights.insert(formula.weights.end(), {0, lowest - spare, highest + spare});
  formula.weights.insert(formula.weights.end(), weights.begin(), weights.end());
}

/// Adds a subtree, and returns its squared error on the checking rows.
double grow(const CartOptions& options, const PartedRows& rows, std::span<Index> training, std::span<Index> checking,
            Index depth, RowFormula& formula) {
  const Index size = node_size(rows.training.columns);
  const Index node = std::ssize(formula.shape) / 2;
  add_leaf(rows.training, training, formula);
  double as_leaf = 0;
  for (const Index row : checking)
    as_leaf += std::pow(leaf_value(&formula.weights[node * size], rows.checking[row]) - rows.checking.targets[row], 2);
  const CartSplit cut =
      depth < options.max_depth ? best_cut(rows.training, training, options.min_samples_leaf) : CartSplit();
  if (cut.column == kLeaf) return as_leaf;

  const auto count_left = [&](const DenseRows& part, std::span<Index> inside) {
    return inside.size() -
           std::ranges::stable_partition(inside, [&](Index row) { return part[row][cut.column] <= cut.value; }).size();
  };
  const std::size_t left_training = count_left(rows.training, training);
  const std::size_t left_checking = count_left(rows.checking, checking);
  double as_branch =
      grow(options, rows, training.first(left_training), checking.first(left_checking), depth + 1, formula);
  const Index right = std::ssize(formula.shape) / 2;
  as_branch +=
      grow(options, rows, training.subspan(left_training), checking.subspan(left_checking), depth + 1, formula);
  if (as_branch >= as_leaf) {
    formula.shape.resize(2 * (node + 1));
    formula.weights.resize(size * (node + 1));
    return as_leaf;
  }
  formula.shape[2 * node] = cut.column;
  formula.shape[(2 * node) + 1] = right;
  formula.weights[node * size] = cut.value;
  return as_branch;
}

bool is_valid(const RowFormula& formula, Index columns) {
  const Index nodes = std::ssize(formula.shape) / 2;
  return nodes > 0 && std::ssize(formula.weights) == nodes * node_size(columns) &&
         std::ranges::all_of(std::views::iota(Index{0}, nodes), [&](Index node) {
           const Index column = formula.shape[2 * node];
           const Index right = formula.shape[(2 * node) + 1];
           return column == kLeaf || (column >= 0 && column < columns && right > node + 1 && right < nodes);
         });
}

}  // namespace

std::vector<Setting> CartOptions::declared() const {
  return {Setting::integer("max_depth", max_depth, 1, 200, "The depth of the tree"),
          Setting::integer("min_samples_leaf", min_samples_leaf, 1, 1000000, "The fewest rows in a leaf")};
}

CartOptions CartOptions::from(const Settings& settings) {
  return {settings.integer("max_depth"), settings.integer("min_samples_leaf")};
}

std::unique_ptr<const Predictor> Cart::fit_here(TrainingSet rows, Random random) const {
  PartedRows parted = PartedRows::of(rows, kMaxRows, random);
  std::vector<Index> training(parted.training.size());
  std::vector<Index> checking(parted.checking.size());
  std::ranges::iota(training, 0);
  std::ranges::iota(checking, 0);
  RowFormula formula;
  grow(options_, parted, training, checking, 0, formula);
  return std::make_unique<RowPredictor>(std::move(parted.scaling), std::move(formula), output);
}

std::unique_ptr<const Predictor> Cart::load(const Archive& archive) const {
  return RowPredictor::load(archive, output, is_valid);
}

}  // namespace halocline
