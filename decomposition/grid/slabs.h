#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "decomposition/grid/domain.h"

namespace halocline {

/// Ascending dates that are worked on together. Dense fields exist only for the dates of one slab.
using Slab = std::span<const Index>;

/// The working space of a pass over the dates.
struct MemoryNeeds {
  Index bytes = 0;
  /// For each pixel of the tile, and for each cell of a slab.
  Index pixel_bytes = 0;
  Index cell_bytes = 0;

  MemoryNeeds operator+(const MemoryNeeds& other) const {
    return {bytes + other.bytes, pixel_bytes + other.pixel_bytes, cell_bytes + other.cell_bytes};
  }
};

/// What the needs come to with slabs of one date.
Index min_bytes(const Domain& domain, const MemoryNeeds& needs);

/// The most dates in a slab, the same on all ranks. Fails if not even one fits in memory. Collective.
Index slab_length(const Domain& domain, const MemoryNeeds& needs, std::string_view task);

/// Cuts `dates` into slabs that refer to it.
std::vector<Slab> cut_into_slabs(std::span<const Index> dates, Index length);

std::vector<Index> dates_in(Range range);

}  // namespace halocline
