#pragma once

#include <vector>

#include "decomposition/grid/observations.h"
#include "io/dineof/dineof_array.h"

namespace halocline::io {

/// One variable of dineof.init, on its own grid, in the order of its file.
struct DineofCube {
  Observations observations;
  /// If asked for, the same values without the rounding to floats.
  std::vector<SpillableArray<double>> exact;
};

/// The water of this rank's own rows. 0, 9999 and NaN are land. Fails unless the mask has the size of `data`.
/// Collective.
WaterMap read_dineof_mask(const mpi::Communicator& world, DineofArray& mask, const DineofArray& data);
WaterMap all_water(const mpi::Communicator& world, const DineofArray& data);

/// Each rank reads its own tile. Collective.
DineofCube read_dineof_cube(const mpi::Communicator& world, const Resources& resources, DineofArray& data,
                            const WaterMap& water, bool with_exact);

}  // namespace halocline::io
