#include "decomposition/grid/domain.h"

#include <algorithm>
#include <limits>

#include "core/error.h"

namespace halocline {

Domain::Domain(const mpi::Communicator& ranks, Resources allowed, Grid pixels, TimeAxis dates,
               const WaterMap& water_map)
    : world(ranks), resources(std::move(allowed)), grid(std::move(pixels)), time(std::move(dates)) {
  const WaterMap spread = water_map.spread(world);
  tiling = Tiling::balanced(spread, grid.periodic(), world.size(), world);
  tile = tiling.tiles[world.rank()];
  if (world.max(tile.area()) > std::numeric_limits<std::int32_t>::max()) {
    fail("a tile of this grid has over 2^31 pixels; use more ranks");
  }
  water = spread.gathered(world, tile).field(tile);
  water_pixels = world.sum(std::ranges::count(water.values(), 1));
}

}  // namespace halocline
