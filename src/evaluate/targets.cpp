#include "evaluate/targets.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/parallel.h"

namespace halocline {

Targets Targets::gaps_on(std::vector<Index> dates) {
  Targets targets;
  targets.dates_ = std::move(dates);
  return targets;
}

Targets Targets::make_cells(const Observations& cells) {
  Targets targets;
  for (Index date = 0; date < cells.dates(); ++date) {
    if (cells.count(date) > 0) targets.dates_.push_back(date);
  }
  targets.cells_ = cells;
  return targets;
}

void Targets::mark(Slab slab, const Observations& observations, Field<std::uint8_t>& requested) const {
  const Domain& domain = observations.domain();
  requested.resize(domain.tile, std::ssize(slab));
  parallel_for(std::ssize(slab), [&](Index layer) {
    const std::span<std::uint8_t> marks = requested.layer(layer);
    if (cells_) {
      std::ranges::fill(marks, 0);
      for (const Observation& cell : cells_->scene(slab[layer])) marks[cell.pixel] = 1;
    } else {
      std::ranges::copy(domain.water.values(), marks.begin());
      for (const Observation& cell : observations.scene(slab[layer])) marks[cell.pixel] = 0;
    }
  });
}

}  // namespace halocline
