#pragma once

#include <cstdint>
#include <vector>

#include "learn/trees/tree_ensemble.h"

namespace halocline {

/// Trees padded to complete ones of one depth. Nodes are numbered breadth-first, with the root at 1.
struct CompleteTrees {
  Index count = 0;
  int depth = 0;
  /// Each node's column, as an offset into a block.
  std::vector<std::uint32_t> offsets;
  std::vector<std::uint8_t> last_left_bins;
  /// Taken from a bin before the comparison: 1 wraps the missing bin round to the top. Empty if all would be 0.
  std::vector<std::uint8_t> wraps;
  /// Each tree's leaves as four planes of bytes, so that byte shuffles can look them up.
  std::vector<std::uint8_t> leaf_planes;
};

/// Scores a block of rows with one byte comparison for each level of a tree.
class TreeScorer {
 public:
  /// A leaf's number must fit in a byte. Deeper trees are walked node by node.
  static constexpr int kDeepestComplete = 8;

  explicit TreeScorer(TreeEnsemble trees);

  [[nodiscard]] const TreeEnsemble& trees() const { return trees_; }

  /// `block` is laid out by `Binning::bin_block`. Writes `kBlockRows` sums.
  void score_block(const std::uint8_t* block, float* sums) const;

 private:
  TreeEnsemble trees_;
  CompleteTrees complete_;
};

}  // namespace halocline
