#pragma once

#include "core/index.h"

// The rules that size a run, which `plan` applies ahead of it.
namespace halocline {

/// Filters run over a tile's whole box, and trees only over its water.
constexpr double tile_work(Index water_pixels, Index box_pixels) {
  return static_cast<double>(water_pixels) + (0.3 * static_cast<double>(box_pixels));
}

/// The node's memory, or less where Slurm or a container limits it.
Index node_memory();

/// The `--memory` that leaves this much working space, and this much room for arrays that could spill.
Index memory_for(Index working_bytes, Index stored_bytes);

}  // namespace halocline
