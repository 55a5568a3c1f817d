#pragma once

#include <string>
#include <vector>

#include "decomposition/grid/water_map.h"
#include "io/raster/raster.h"

namespace halocline::io {

struct MaskRequest {
  /// A raster, as `FILE[#VAR]`, or polygons, as `FILE[#LAYER]`. Empty for no mask.
  std::string source;
  /// The values that mean water, where the file does not say.
  std::vector<double> water_values;
};

/// The pixels of this rank's own rows whose centres lie on water. The mask may have another grid and coordinate system
/// than the cube. Collective.
WaterMap read_mask(const mpi::Communicator& world, const MaskRequest& request, const RasterHeader& cube);

}  // namespace halocline::io
