#include "learn/trees/tree_walker.h"

#include <algorithm>
#include <array>
#include <span>

#include "learn/trees/binning.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/trees/tree_walker.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halocline::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Some rows of a block, at one node.
struct RowPartition {
  std::uint64_t rows;
  std::int32_t node;
  std::int32_t tree;
};

/// Walking several trees at once overlaps their cache misses.
constexpr Index kTreesAtOnce = 8;

HWY_INLINE std::uint64_t rows_going_right(const TreeEnsemble::Node& node, const std::uint8_t* block) {
  constexpr hn::CappedTag<std::uint8_t, kBlockRows> kBytes;
  const std::uint8_t* column = block + (std::max<Index>(0, node.column) * kBlockRows);
  std::uint64_t above = 0;
  std::uint64_t missing = 0;
  for (std::size_t row = 0; row < kBlockRows; row += hn::MaxLanes(kBytes)) {
    const auto bins = hn::LoadU(kBytes, column + row);
    above |= hn::BitsFromMask(kBytes, hn::Gt(bins, hn::Set(kBytes, node.last_left_bin))) << row;
    missing |= hn::BitsFromMask(kBytes, hn::Eq(bins, hn::Zero(kBytes))) << row;
  }
  return above | (missing & -static_cast<std::uint64_t>(node.missing_goes_right));
}

void walk_trees(const TreeEnsemble& trees, std::span<const std::int32_t> roots, const std::uint8_t* block,
                float* sums) {
  constexpr hn::CappedTag<float, 16> kFloats;
  constexpr std::size_t kMaxPartitions = (kTreesAtOnce * kBlockRows) + 2;
  std::array<std::array<RowPartition, kMaxPartitions>, 2> levels;
  std::array<RowPartition, kMaxPartitions> arrived;
  alignas(64) std::array<std::array<float, kBlockRows>, kTreesAtOnce> leaves{};
  const TreeEnsemble::Node* nodes = trees.nodes.data();
  for (Index first = 0; first < std::ssize(roots); first += kTreesAtOnce) {
    const Index count = std::min(kTreesAtOnce, std::ssize(roots) - first);
    for (std::int32_t tree = 0; tree < count; ++tree) levels[0][tree] = {~std::uint64_t{0}, roots[first + tree], tree};
    RowPartition* last_arrived = arrived.data();
    for (Index level = 0, parties = count; parties > 0; ++level) {
      RowPartition* next = levels[1 - (level % 2)].data();
      // Every party is written to every list, and counted only where it belongs, so nothing here branches.
      for (const RowPartition party : std::span(levels[level % 2]).first(parties)) {
        const TreeEnsemble::Node node = nodes[party.node];
        __builtin_prefetch(nodes + node.left);
        const std::uint64_t moving = party.rows & (static_cast<std::uint64_t>(node.is_leaf()) - 1);
        const std::uint64_t right = rows_going_right(node, block) & moving;
        *last_arrived = party;
        last_arrived += static_cast<int>(node.is_leaf());
        *next = {moving ^ right, node.left, party.tree};
        next += static_cast<int>(moving != right);
        *next = {right, node.left + 1, party.tree};
        next += static_cast<int>(right != 0);
      }
      parties = next - levels[1 - (level % 2)].data();
    }
    for (const RowPartition& party : std::span(arrived.data(), last_arrived)) {
      const auto value = hn::Set(kFloats, nodes[party.node].value);
      for (std::size_t row = 0; row < kBlockRows; row += hn::MaxLanes(kFloats)) {
        const std::uint64_t bits = party.rows >> row;
        float* leaf = &leaves[party.tree][row];
        hn::Store(hn::IfThenElse(hn::LoadMaskBits(kFloats, reinterpret_cast<const std::uint8_t*>(&bits)), value,
                                 hn::Load(kFloats, leaf)),
                  kFloats, leaf);
      }
    }
    for (Index tree = 0; tree < count; ++tree) {
      for (Index row = 0; row < kBlockRows; ++row) sums[row] += leaves[tree][row];
    }
  }
}

}  // namespace
}  // namespace halocline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halocline {
namespace {
HWY_EXPORT(walk_trees);
}

void add_leaves(const TreeEnsemble& trees, std::span<const std::int32_t> roots, const std::uint8_t* block,
                float* sums) {
  HWY_DYNAMIC_DISPATCH(walk_trees)(trees, roots, block, sums);
}

}  // namespace halocline
#endif
