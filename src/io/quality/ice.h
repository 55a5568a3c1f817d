#pragma once

#include <optional>
#include <span>
#include <vector>

#include "decomposition/grid/slabs.h"
#include "io/ingest/catalogue.h"

namespace halocline::io {

/// The sea ice of another product, as `--ice` names it, on any grid and dates.
class IceCover {
 public:
  /// Reads the ice that `cube` asks for, if it asks for any. `cube` must outlive this. Collective.
  IceCover(const mpi::Communicator& world, const Resources& resources, const Catalogue& cube);

  /// Flags the water that is under ice, and removes its samples. Collective.
  void cover(const Domain& domain, Slab dates, std::span<Reading> readings, Removals& removals);

 private:
  const Catalogue* cube_;
  std::optional<RasterHeader> source_;
  /// For each of the source's dates, the pixels that this rank has read as covered.
  std::vector<std::vector<SpillableArray<Index>>> covered_;
  /// For each of the cube's dates, the source's nearest, or -1 if none is near.
  std::vector<Index> source_dates_;
  /// For each pixel of the tile, the source's nearest.
  std::vector<Index> source_pixels_;
  Box source_part_;
};

}  // namespace halocline::io
