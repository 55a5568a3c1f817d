#pragma once

#include <vector>

#include "core/box.h"
#include "decomposition/grid/water_map.h"

namespace halocline {

/// Which rank owns which pixels. Tiles cover all the water and do not overlap. Outlying land belongs to none, and a
/// tile may be empty.
struct Tiling {
  /// Tile edges fall on multiples of this, so that no block of a coarsened grid has two owners.
  static constexpr Index kBlock = 8;

  Box grid;
  bool periodic = false;
  std::vector<Box> tiles;

  /// Cuts again and again, balancing water pixels plus a charge for the land that a tile spans. Each mark of `water`
  /// is on one rank of `world`. Collective.
  static Tiling balanced(const WaterMap& water, bool periodic, int ranks, const mpi::Communicator& world = {});

  /// The same owners on a grid of blocks. `step` divides `kBlock`.
  [[nodiscard]] Tiling coarsened(Index step) const;
};

}  // namespace halocline
