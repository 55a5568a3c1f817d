#include "learn/trees/tree_grower.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace halocline {
namespace {

using Node = TreeEnsemble::Node;

struct Row {
  /// Its place in the table of bins.
  std::uint32_t start;
  /// How often the bootstrap drew it.
  float weight;
  float target;
};

struct Sums {
  double total = 0;
  float weight = 0;
  std::int32_t rows = 0;

  Sums operator+(const Sums& other) const { return {total + other.total, weight + other.weight, rows + other.rows}; }
  Sums operator-(const Sums& other) const { return {total - other.total, weight - other.weight, rows - other.rows}; }
  static Sums of(const Row& row) { return {row.weight * row.target, row.weight, 1}; }
  /// The squared error that taking their mean removes.
  [[nodiscard]] double explained() const { return total * total / weight; }
};

struct Cut {
  Node node;
  double explained = -1;
};

Index nearest_edge(std::span<const float> edges, float value) {
  const Index above = std::min(std::ranges::lower_bound(edges, value) - edges.begin(), std::ssize(edges) - 1);
  return above > 0 && value - edges[above - 1] < edges[above] - value ? above - 1 : above;
}

class Grower {
 public:
  Grower(const ForestOptions& options, const Binning& binning, std::span<const std::uint8_t> bins, Random random)
      : options_(&options), binning_(&binning), bins_(bins), random_(random), order_(binning.columns()) {
    const auto columns = static_cast<double>(binning.columns());
    const double tried = options.max_features == "all"    ? columns
                         : options.max_features == "sqrt" ? std::sqrt(columns)
                                                          : std::log2(columns);
    tried_columns_ = std::max<Index>(1, static_cast<Index>(tried));
    std::ranges::iota(order_, std::int16_t{0});
    tree_ = {.nodes = {Node{}}, .roots = {0}, .gains = std::vector<double>(order_.size())};
  }

  void grow(Index place, std::span<Row> rows, Index depth) {
    Sums all;
    for (const Row& row : rows) all = all + Sums::of(row);
    tree_.nodes[place].value = static_cast<float>(all.total / all.weight);
    const auto same_target = [&](const Row& row) { return row.target == rows.front().target; };
    if (depth == options_->max_depth || all.rows < options_->min_samples_split ||
        std::ranges::all_of(rows, same_target))
      return;

    Cut best = best_cut(rows, all);
    if (best.node.is_leaf()) return;
    tree_.gains[best.node.column] += std::max(0.0, best.explained - all.explained());
    best.node.left = static_cast<std::int32_t>(tree_.nodes.size());
    tree_.nodes[place] = best.node;
    tree_.nodes.resize(tree_.nodes.size() + 2);
    // Swapping always, and advancing only sometimes, leaves no branch to mispredict.
    std::size_t left_rows = 0;
    for (Row& row : rows) {
      const bool left = !best.node.sends_right(bins_[row.start + best.node.column]);
      std::swap(row, rows[left_rows]);
      left_rows += left ? 1 : 0;
    }
    grow(best.node.left, rows.first(left_rows), depth + 1);
    grow(best.node.left + 1, rows.subspan(left_rows), depth + 1);
  }

  TreeEnsemble take() { return std::move(tree_); }

 private:
  /// Columns that are constant on these rows do not count as tried.
  Cut best_cut(std::span<const Row> rows, const Sums& all) {
    Cut best;
    for (Index i = 0, tried = 0; i < std::ssize(order_) && tried < tried_columns_; ++i) {
      std::swap(order_[i], order_[i + random_.below(std::ssize(order_) - i, draws_++)]);
      const std::span<const std::uint8_t> present = fill_histogram(rows, order_[i]);
      if (present.size() > 1) {
        ++tried;
        try_cuts(order_[i], present, all, best);
      }
      for (const std::uint8_t bin : present) histogram_[bin] = {};
    }
    return best;
  }

  /// Returns the bins that hold rows, ascending. Most nodes are small, so the work follows the rows, not the bins.
  std::span<const std::uint8_t> fill_histogram(std::span<const Row> rows, std::int16_t column) {
    std::array<std::uint64_t, 4> used{};
    for (const Row& row : rows) {
      const std::uint8_t bin = bins_[row.start + column];
      histogram_[bin] = histogram_[bin] + Sums::of(row);
      used[bin / 64U] |= std::uint64_t{1} << (bin % 64U);
    }
    std::size_t count = 0;
    for (std::size_t word = 0; word < used.size(); ++word) {
      for (std::uint64_t bits = used[word]; bits != 0; bits &= bits - 1)
        present_[count++] = static_cast<std::uint8_t>((64 * word) + std::countr_zero(bits));
    }
    return std::span(present_).first(count);
  }

  void try_cuts(std::int16_t column, std::span<const std::uint8_t> present, const Sums& all, Cut& best) {
    const Sums missing = histogram_[0];
    const auto consider = [&](int last_left_bin, const Sums& left, bool missing_goes_right) {
      const Sums right = all - left;
      if (std::min(left.rows, right.rows) < options_->min_samples_leaf) return;
      const double explained = left.explained() + right.explained();
      if (explained <= best.explained) return;
      // A value that training never saw missing here goes with the majority.
      best = {{column, static_cast<std::uint8_t>(last_left_bin),
               missing.rows > 0 ? missing_goes_right : right.rows > left.rows},
              explained};
    };
    if (missing.rows > 0) present = present.subspan(1);
    Sums left;
    if (options_->kind == ForestOptions::Kind::extra_trees && present.size() > 1) {
      // The cut is uniform in the feature's own units, between the edges that part these rows.
      const auto edges =
          std::span(binning_->edges()[column]).subspan(present.front() - 1, present.back() - present.front());
      const auto value = static_cast<float>(std::lerp(edges.front(), edges.back(), random_.uniform(draws_++)));
      const auto cut = static_cast<int>(present.front() + nearest_edge(edges, value));
      for (std::size_t i = 0; std::cmp_less_equal(present[i], cut); ++i) left = left + histogram_[present[i]];
      const bool missing_goes_right = random_.below(2, draws_++) == 1;
      consider(cut, missing_goes_right ? left : left + missing, missing_goes_right);
      return;
    }
    for (std::size_t i = 0; i < present.size(); ++i) {
      left = left + histogram_[present[i]];
      const int cut = i + 1 < present.size() ? (present[i] + present[i + 1] - 1) / 2 : 255;
      consider(cut, left, true);
      if (missing.rows > 0) consider(cut, left + missing, false);
    }
  }

  const ForestOptions* options_;
  const Binning* binning_;
  std::span<const std::uint8_t> bins_;
  Random random_;
  Index draws_ = 0;
  Index tried_columns_;
  std::vector<std::int16_t> order_;
  std::array<Sums, 256> histogram_{};
  std::array<std::uint8_t, 256> present_{};
  TreeEnsemble tree_;
};

}  // namespace

TreeEnsemble grow_tree(const ForestOptions& options, const Binning& binning, std::span<const std::uint8_t> bins,
                       std::span<const float> targets, Random random) {
  const bool bootstrap = options.kind == ForestOptions::Kind::random_forest;
  std::vector<Row> rows;
  rows.reserve(targets.size());
  for (const float target : targets)
    rows.push_back({static_cast<std::uint32_t>(rows.size() * binning.columns()), bootstrap ? 0.0F : 1.0F, target});
  for (Index draw = 0; bootstrap && draw < std::ssize(rows); ++draw)
    rows[random.below(std::ssize(rows), draw)].weight += 1;
  std::erase_if(rows, [](const Row& row) { return row.weight == 0; });
  Grower grower(options, binning, bins, random.branch(-1));
  grower.grow(0, rows, 0);
  return grower.take();
}

Index max_nodes(const ForestOptions& options, Index rows) {
  // A bootstrap sample holds under two thirds of the rows.
  const Index distinct = options.kind == ForestOptions::Kind::random_forest ? 1 + (2 * rows / 3) : rows;
  return 2 * std::min(ceil_div(distinct, options.min_samples_leaf), Index{1} << std::min<Index>(options.max_depth, 40));
}

}  // namespace halocline
