#pragma once

#include <cstdint>

#include "core/field.h"
#include "core/grid.h"
#include "core/time_axis.h"
#include "decomposition/grid/tiling.h"
#include "decomposition/memory/resources.h"
#include "mpi/communicator.h"

namespace halocline {

/// Where and when a cube is, and this rank's part of it.
struct Domain {
  /// The water is what any rank has marked. Collective.
  Domain(const mpi::Communicator& ranks, Resources allowed, Grid pixels, TimeAxis dates, const WaterMap& water_map);

  mpi::Communicator world;
  Resources resources;
  Grid grid;
  TimeAxis time;
  Tiling tiling;
  Box tile;
  /// 1 for water, on the tile.
  Field<std::uint8_t> water;
  /// Over all tiles.
  Index water_pixels = 0;

  /// Numbers the cells of the whole cube, whatever the tiling.
  [[nodiscard]] Index cell_key(Index date, Index pixel) const {
    return (date * tiling.grid.area()) + tiling.grid.pixel_at(tile.get_y(pixel), tile.get_x(pixel));
  }
};

}  // namespace halocline
