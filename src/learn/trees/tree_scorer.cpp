#include "learn/trees/tree_scorer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "learn/trees/binning.h"
#include "learn/trees/tree_walker.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/trees/tree_scorer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halocline::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::uint8_t, kBlockRows>;
using Floats = hn::Repartition<float, Bytes>;
using Pairs = hn::Repartition<std::uint16_t, Bytes>;
constexpr Index kLanes = hn::MaxLanes(Bytes());
/// The largest table that one shuffle reads: the whole vector with VBMI, and otherwise 16 bytes.
constexpr int kShuffleBits = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL ? 6 : 4;

/// Where each row of a vector has got to in one tree.
template <int kDepth>
struct Paths {
  /// The rows that turned right at each level.
  std::array<hn::Mask<Bytes>, kDepth> right;
  /// The node's number within its level.
  hn::Vec<Bytes> node;

  /// For each row, its bin in the column that its node tests. The latest turn is blended last, so the other blends
  /// need not wait for it.
  template <int kLevel, int kTurns = kLevel>
  HWY_INLINE hn::Vec<Bytes> tested_bins(const std::uint8_t* block, const std::uint32_t* offsets) const {
    if constexpr (kTurns == 0) {
      return hn::LoadU(Bytes(), block + *offsets);
    } else {
      return hn::IfThenElse(right[kTurns - 1],
                            tested_bins<kLevel, kTurns - 1>(block, offsets + (1 << (kLevel - kTurns))),
                            tested_bins<kLevel, kTurns - 1>(block, offsets));
    }
  }

  /// `table[node]`, for a table with an entry for each node of `kLevel`.
  template <int kLevel, int kBits = kLevel>
  HWY_INLINE hn::Vec<Bytes> look_up(const std::uint8_t* table) const {
    if constexpr (kBits == 0) {
      return hn::Set(Bytes(), *table);
    } else if constexpr (kBits > kShuffleBits) {
      return hn::IfThenElse(right[kLevel - kBits], look_up<kLevel, kBits - 1>(table + (1 << (kBits - 1))),
                            look_up<kLevel, kBits - 1>(table));
    } else {
      const auto entry = kBits == kLevel ? node : hn::And(node, hn::Set(Bytes(), (1 << kBits) - 1));
      if constexpr (kBits > 4) {
        return hn::TableLookupLanes(hn::LoadU(Bytes(), table), hn::IndicesFromVec(Bytes(), entry));
      } else {
        return hn::TableLookupBytes(hn::LoadDup128(Bytes(), table), entry);
      }
    }
  }

  template <bool kWraps, int kLevel = 0>
  HWY_INLINE void descend(const std::uint8_t* block, const CompleteTrees& trees, Index tree) {
    const Index first = (tree << kDepth) + (1 << kLevel);
    auto bins = tested_bins<kLevel>(block, &trees.offsets[first]);
    if constexpr (kWraps) bins = hn::Sub(bins, look_up<kLevel>(&trees.wraps[first]));
    right[kLevel] = hn::Gt(bins, look_up<kLevel>(&trees.last_left_bins[first]));
    node = hn::Add(node, node);
    node = hn::MaskedAddOr(node, right[kLevel], node, hn::Set(Bytes(), 1));
    if constexpr (kLevel + 1 < kDepth) descend<kWraps, kLevel + 1>(block, trees, tree);
  }
};

template <int kDepth, bool kWraps>
void score_vector(const CompleteTrees& trees, const std::uint8_t* block, float* sums) {
  constexpr Index kLeaves = 1 << kDepth;
  constexpr Floats kFloats;
  constexpr Pairs kPairs;
  std::array<hn::Vec<Floats>, 4> totals;
  totals.fill(hn::Zero(kFloats));
  for (Index tree = 0; tree < trees.count; ++tree) {
    Paths<kDepth> paths{.right = {}, .node = hn::Zero(Bytes())};
    paths.template descend<kWraps>(block, trees, tree);
    const std::uint8_t* planes = &trees.leaf_planes[4 * tree * kLeaves];
    const auto byte0 = paths.template look_up<kDepth>(planes);
    const auto byte1 = paths.template look_up<kDepth>(planes + kLeaves);
    const auto byte2 = paths.template look_up<kDepth>(planes + (2 * kLeaves));
    const auto byte3 = paths.template look_up<kDepth>(planes + (3 * kLeaves));
    const std::array low = {hn::ZipLower(kPairs, byte0, byte1), hn::ZipUpper(kPairs, byte0, byte1)};
    const std::array high = {hn::ZipLower(kPairs, byte2, byte3), hn::ZipUpper(kPairs, byte2, byte3)};
    totals[0] = hn::Add(totals[0], hn::BitCast(kFloats, hn::InterleaveLower(kPairs, low[0], high[0])));
    totals[1] = hn::Add(totals[1], hn::BitCast(kFloats, hn::InterleaveUpper(kPairs, low[0], high[0])));
    totals[2] = hn::Add(totals[2], hn::BitCast(kFloats, hn::InterleaveLower(kPairs, low[1], high[1])));
    totals[3] = hn::Add(totals[3], hn::BitCast(kFloats, hn::InterleaveUpper(kPairs, low[1], high[1])));
  }
  // Interleaving works within 16 bytes, so each total holds four rows of every sixteen.
  std::array<float, kLanes> stored{};
  for (Index part = 0; part < 4; ++part) hn::StoreU(totals[part], kFloats, &stored[part * kLanes / 4]);
  for (Index first = 0; first < kLanes; first += 4) {
    std::copy_n(&stored[(first % 16 / 4 * (kLanes / 4)) + (first / 16 * 4)], 4, sums + first);
  }
}

template <int kDepth = TreeScorer::kDeepestComplete>
void score_at_depth(const CompleteTrees& trees, const std::uint8_t* block, float* sums) {
  if (trees.depth == kDepth) {
    const auto score = trees.wraps.empty() ? score_vector<kDepth, false> : score_vector<kDepth, true>;
    for (Index row = 0; row < kBlockRows; row += kLanes) score(trees, block + row, sums + row);
  } else if constexpr (kDepth > 4) {
    score_at_depth<kDepth - 1>(trees, block, sums);
  }
}

void score_complete(const CompleteTrees& trees, const std::uint8_t* block, float* sums) {
  score_at_depth(trees, block, sums);
}

}  // namespace
}  // namespace halocline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halocline {
namespace {

HWY_EXPORT(score_complete);

int get_depth(const TreeEnsemble& trees) {
  std::vector<std::uint8_t> depths(trees.nodes.size());
  int deepest = 0;
  for (std::size_t i = 0; i < trees.nodes.size() && deepest <= TreeScorer::kDeepestComplete; ++i) {
    if (trees.nodes[i].is_leaf()) continue;
    std::fill_n(&depths[trees.nodes[i].left], 2, static_cast<std::uint8_t>(depths[i] + 1));
    deepest = std::max(deepest, depths[i] + 1);
  }
  return deepest;
}

/// Below an early leaf, every row keeps left.
void place(const TreeEnsemble& trees, Index source, Index tree, Index position, CompleteTrees& complete) {
  const TreeEnsemble::Node& node = trees.nodes[source];
  const Index leaves = Index{1} << complete.depth;
  if (position >= leaves) {
    const auto bits = std::bit_cast<std::uint32_t>(node.value);
    for (Index byte = 0; byte < 4; ++byte) {
      complete.leaf_planes[(((4 * tree) + byte) * leaves) + position - leaves] =
          static_cast<std::uint8_t>(bits >> (8 * byte));
    }
  } else if (node.is_leaf()) {
    place(trees, source, tree, 2 * position, complete);
  } else if (node.missing_goes_right && node.last_left_bin == 0) {
    place(trees, node.left + 1, tree, 2 * position, complete);
  } else {
    complete.offsets[(tree * leaves) + position] = static_cast<std::uint32_t>(node.column * kBlockRows);
    complete.last_left_bins[(tree * leaves) + position] =
        static_cast<std::uint8_t>(node.last_left_bin - (node.missing_goes_right ? 1 : 0));
    if (node.missing_goes_right) complete.wraps[(tree * leaves) + position] = 1;
    place(trees, node.left, tree, 2 * position, complete);
    place(trees, node.left + 1, tree, (2 * position) + 1, complete);
  }
}

}  // namespace

TreeScorer::TreeScorer(TreeEnsemble trees) : trees_(std::move(trees)) {
  complete_.count = std::ssize(trees_.roots);
  complete_.depth = std::max(4, get_depth(trees_));
  if (complete_.depth > kDeepestComplete) return;
  const Index entries = complete_.count << complete_.depth;
  // Look-ups load whole vectors, also from the last tree.
  complete_.offsets.resize(entries);
  complete_.last_left_bins.assign(entries + kBlockRows, 255);
  if (std::ranges::any_of(trees_.nodes, &TreeEnsemble::Node::missing_goes_right))
    complete_.wraps.resize(entries + kBlockRows);
  complete_.leaf_planes.resize((4 * entries) + kBlockRows);
  for (Index tree = 0; tree < complete_.count; ++tree) place(trees_, trees_.roots[tree], tree, 1, complete_);
}

void TreeScorer::score_block(const std::uint8_t* block, float* sums) const {
  if (complete_.depth <= kDeepestComplete) {
    HWY_DYNAMIC_DISPATCH(score_complete)(complete_, block, sums);
    return;
  }
  std::fill_n(sums, kBlockRows, 0.0F);
  add_leaves(trees_, trees_.roots, block, sums);
}

}  // namespace halocline
#endif
