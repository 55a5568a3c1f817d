#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "decomposition/grid/observations.h"
#include "decomposition/grid/slabs.h"

namespace halocline {

/// The cells that a sweep estimates. A method learns where they are, and never what they hold.
class Targets {
 public:
  /// Every water cell of these dates that has no observation.
  static Targets gaps(Range dates) { return gaps_on(dates_in(dates)); }
  static Targets gaps_on(std::vector<Index> dates);
  static Targets make_cells(const Observations& cells);

  [[nodiscard]] const std::vector<Index>& dates() const { return dates_; }

  /// Those of this rank, or 0 for gaps.
  [[nodiscard]] Index listed_cells() const { return cells_ ? cells_->local_count() : 0; }

  /// Makes `requested` 1 on the slab's targets, and 0 on the rest of the tile.
  void mark(Slab slab, const Observations& observations, Field<std::uint8_t>& requested) const;

 private:
  std::vector<Index> dates_;
  std::optional<Observations> cells_;
};

}  // namespace halocline
