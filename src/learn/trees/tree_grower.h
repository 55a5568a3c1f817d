#pragma once

#include <cstdint>
#include <span>

#include "learn/trees/binning.h"
#include "learn/trees/forest.h"
#include "learn/trees/tree_ensemble.h"

namespace halocline {

/// One tree of a forest, with its root first. `bins` is laid out by `Binning::bin_rows`.
TreeEnsemble grow_tree(const ForestOptions& options, const Binning& binning, std::span<const std::uint8_t> bins,
                       std::span<const float> targets, Random random);

/// About the most nodes of a tree that is grown on this many rows.
Index max_nodes(const ForestOptions& options, Index rows);

}  // namespace halocline
