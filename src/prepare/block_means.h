#pragma once

#include <span>
#include <vector>

#include "decomposition/grid/observations.h"
#include "decomposition/grid/slabs.h"

namespace halocline {

/// Each date's mean on small blocks of pixels, with a halo: a coarse copy of the cube in which any rank can look up
/// the surroundings of its pixels.
class BlockMeans {
 public:
  /// Works on one slab at a time, and leaves out the other dates. Collective.
  BlockMeans(const Observations& observations, std::span<const Slab> slabs);

  [[nodiscard]] Loaded<float> load(Index date) const { return means_[date].load(); }
  /// Appends those of a date's `means` that are observed, and lie within about 10 pixels of a pixel of the tile.
  void collect_nearby(std::span<const float> means, Index pixel, std::vector<float>& values) const;

 private:
  Box tile_;
  Box blocks_;
  std::vector<SpillableArray<float>> means_;
};

}  // namespace halocline
