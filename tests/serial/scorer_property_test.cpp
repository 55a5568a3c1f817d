#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

#include "core/vectors.h"
#include "learn/trees/tree_predictor.h"

namespace halocline {
namespace {

/// Trees of any ragged shape, down to a single leaf. Leaves are whole numbers, so their sum is exact in any order.
TreeEnsemble random_trees(const Binning& binning, Random random) {
  TreeEnsemble trees{.gains = std::vector<double>(binning.columns())};
  const Index deepest = random.below(13, -1);
  for (Index tree = random.below(20, -2); tree >= 0; --tree) {
    const std::size_t root = trees.nodes.size();
    trees.roots.push_back(static_cast<std::int32_t>(root));
    trees.nodes.emplace_back();
    std::vector<Index> depths = {0};
    for (std::size_t at = root; at < trees.nodes.size(); ++at) {
      const Random draw = random.branch(static_cast<Index>(at));
      const Index depth = depths[at - root];
      if (depth == deepest || draw.below(5, 0) == 0) {
        trees.nodes[at].value = static_cast<float>(draw.below(2000, 1) - 1000);
        continue;
      }
      const Index column = draw.below(binning.columns(), 1);
      trees.nodes[at] = {.column = static_cast<std::int16_t>(column),
                         .last_left_bin = static_cast<std::uint8_t>(draw.below(binning.bins(column) - 1, 2)),
                         .missing_goes_right = draw.below(2, 3) == 0,
                         .left = static_cast<std::int32_t>(trees.nodes.size())};
      trees.nodes.resize(trees.nodes.size() + 2);
      depths.insert(depths.end(), 2, depth + 1);
    }
  }
  return trees;
}

float walked(const TreeEnsemble& trees, const Binning& binning, const Table& rows, Index row) {
  float sum = 0;
  for (Index at : trees.roots) {
    while (!trees.nodes[at].is_leaf()) {
      const TreeEnsemble::Node& node = trees.nodes[at];
      const float value = rows.data(node.column)[row];
      const bool right = std::isnan(value)
                             ? node.missing_goes_right
                             : node.last_left_bin == 0 || value >= binning.edges()[node.column][node.last_left_bin - 1];
      at = node.left + (right ? 1 : 0);
    }
    sum += trees.nodes[at].value;
  }
  return sum;
}

TEST(TreeScorer, AgreesWithAPlainWalkOnTreesOfAnyShape) {
  for (Index trial = 0; trial < 60; ++trial) {
    const Random random(trial);
    std::vector<std::vector<float>> edges(1 + random.below(70, 0));
    Table rows(std::ssize(edges), 300);
    rows.set_rows(1 + random.below(300, 1));
    for (Index column = 0; column < std::ssize(edges); ++column) {
      const Random draw = random.branch(100 + column);
      edges[column].resize(draw.below(255, -1));
      std::ranges::copy(std::views::iota(0, static_cast<int>(edges[column].size())), edges[column].begin());
      for (Index row = 0; row < rows.rows(); ++row) {
        const Index value = draw.below(std::ssize(edges[column]) + 9, row) - 5;
        rows.data(column)[row] = value < -2 ? NAN : static_cast<float>(value);
      }
    }
    const Binning binning(std::move(edges));
    const TreeEnsemble trees = random_trees(binning, random.branch(2));
    std::vector<float> expected(rows.rows());
    for (Index row = 0; row < rows.rows(); ++row) expected[row] = walked(trees, binning, rows, row);
    for (const VectorSet set : {VectorSet::baseline, VectorSet::avx2, VectorSet::avx512}) {
      limit_vectors(set);
      std::vector<float> predicted(rows.rows());
      TreePredictor(binning, trees, 0, 1).predict(rows, predicted);
      EXPECT_EQ(predicted, expected) << "trial " << trial << " with " << vector_set_name();
    }
  }
}

}  // namespace
}  // namespace halocline
