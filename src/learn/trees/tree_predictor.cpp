#include "learn/trees/tree_predictor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "learn/trees/tree_walker.h"

namespace halocline {
namespace {

std::string edges_name(Index column) { return "edges/" + std::to_string(column); }

/// Times the number of trees, like their sum.
void quantile_of_leaves(const TreeEnsemble& trees, double quantile, const std::uint8_t* block,
                        std::span<float, kBlockRows> sums) {
  const Index count = std::ssize(trees.roots);
  std::vector<float> leaves(count * kBlockRows);
  for (Index tree = 0; tree < count; ++tree)
    add_leaves(trees, std::span(trees.roots).subspan(tree, 1), block, &leaves[tree * kBlockRows]);
  std::vector<float> own(count);
  const auto requested = own.begin() + std::lround(quantile * static_cast<double>(count - 1));
  for (Index row = 0; row < kBlockRows; ++row) {
    for (Index tree = 0; tree < count; ++tree) own[tree] = leaves[(tree * kBlockRows) + row];
    std::ranges::nth_element(own, requested);
    sums[row] = *requested * static_cast<float>(count);
  }
}

}  // namespace

void TreePredictor::save(Archive& archive) const {
  const TreeEnsemble& trees = scorer_.trees();
  std::vector<std::int32_t> splits;
  std::vector<float> values;
  for (const TreeEnsemble::Node& node : trees.nodes) {
    splits.insert(splits.end(), {node.column, node.last_left_bin, node.missing_goes_right ? 1 : 0, node.left});
    values.push_back(node.value);
  }
  archive.put("splits", splits);
  archive.put("values", values);
  archive.put("roots", trees.roots);
  archive.put("gains", trees.gains);
  archive.put_number("offset", offset_);
  archive.put_number("scale", scale_);
  for (Index column = 0; column < columns(); ++column) archive.put(edges_name(column), binning_.edges()[column]);
}

std::unique_ptr<const TreePredictor> TreePredictor::load(const Archive& archive, std::optional<double> quantile) {
  std::vector<std::vector<float>> edges;
  while (archive.has(edges_name(std::ssize(edges)))) {
    edges.push_back(archive.get<float>(edges_name(std::ssize(edges))));
    Archive::require(edges.back().size() < 255, "edges");
  }
  TreeEnsemble trees{.nodes = {}, .roots = archive.get<std::int32_t>("roots"), .gains = archive.get<double>("gains")};
  const auto splits = archive.get<std::int32_t>("splits");
  const auto values = archive.get<float>("values");
  Archive::require(splits.size() == 4 * values.size() && !edges.empty(), "splits");
  for (Index i = 0; i < std::ssize(values); ++i) {
    const TreeEnsemble::Node node{static_cast<std::int16_t>(splits[4 * i]),
                                  static_cast<std::uint8_t>(splits[(4 * i) + 1]), splits[(4 * i) + 2] != 0,
                                  splits[(4 * i) + 3], values[i]};
    Archive::require(
        node.is_leaf() || (node.column < std::ssize(edges) && node.left > i && node.left < std::ssize(values) - 1),
        "splits");
    trees.nodes.push_back(node);
  }
  for (const std::int32_t root : trees.roots) Archive::require(root >= 0 && root < std::ssize(values), "roots");
  return std::make_unique<TreePredictor>(Binning(std::move(edges)), std::move(trees), archive.number("offset"),
                                         archive.number("scale"), quantile);
}

void TreePredictor::predict(const Table& features, std::span<float> predictions) const {
  // A column that straddles two cache lines would take two loads at every node.
  struct alignas(kBlockRows) BinnedColumn {
    std::array<std::uint8_t, kBlockRows> bins;
  };
  std::vector<BinnedColumn> block(binning_.columns());
  std::array<float, kBlockRows> sums{};
  for (Index first = 0; first < features.rows(); first += kBlockRows) {
    binning_.bin_block(features, first, block.front().bins.data());
    if (quantile_) {
      quantile_of_leaves(scorer_.trees(), *quantile_, block.front().bins.data(), sums);
    } else {
      scorer_.score_block(block.front().bins.data(), sums.data());
    }
    const Index count = std::min(kBlockRows, features.rows() - first);
    for (Index row = 0; row < count; ++row) predictions[first + row] = offset_ + (scale_ * sums[row]);
  }
}

}  // namespace halocline
