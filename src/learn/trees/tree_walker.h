#pragma once

#include <cstdint>
#include <span>

#include "learn/trees/tree_ensemble.h"

namespace halocline {

/// Adds to each of a block's sums its leaf in each of the trees with these roots. The rows go down together, as a mask,
/// and part only where they differ: neighbouring cells seldom do. It serves trees that are too deep to pad.
void add_leaves(const TreeEnsemble& trees, std::span<const std::int32_t> roots, const std::uint8_t* block, float* sums);

}  // namespace halocline
