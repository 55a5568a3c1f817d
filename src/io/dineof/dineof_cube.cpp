#include "io/dineof/dineof_cube.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>

#include "core/error.h"
#include "io/raster/raster.h"

namespace halocline::io {
namespace {

std::vector<double> indices_to(Index count) {
  std::vector<double> indices(count);
  std::ranges::iota(indices, 0);
  return indices;
}

WaterMap all_land(const DineofArray& data) {
  const Box grid = data.box();
  if (std::max({data.layers(), grid.height(), grid.width()}) > kMaxAxisLength || grid.area() > kMaxPixels) {
    fail("{} has {} x {} x {} cells; the limits are {} on an axis and {} pixels", data.name(), grid.width(),
         grid.height(), data.layers(), kMaxAxisLength, kMaxPixels);
  }
  return WaterMap(grid);
}

}  // namespace

WaterMap all_water(const mpi::Communicator& world, const DineofArray& data) {
  WaterMap water = all_land(data);
  water.mark(water.own_rows(world));
  return water;
}

WaterMap read_dineof_mask(const mpi::Communicator& world, DineofArray& mask, const DineofArray& data) {
  if (mask.box() != data.box()) {
    fail("{} has {} x {} pixels, but {} has {} x {}; a mask must have the size of its data", mask.name(),
         mask.box().width(), mask.box().height(), data.name(), data.box().width(), data.box().height());
  }
  if (mask.layers() != 1) fail("{} has {} layers; pick one by adding (:,:,1) to its name", mask.name(), mask.layers());
  WaterMap water = all_land(data);
  world.run_and_propagate_errors([&] {
    for (const Box& band : make_bands(water.own_rows(world))) {
      for (Index i = 0; const double value : mask.read_plain({0, 1}, band)) {
        if (value != 0 && value != kDineofFill && !std::isnan(value)) water.mark(band.get_y(i), band.get_x(i));
        ++i;
      }
    }
  });
  if (world.sum(water.bytes()) == 0) fail("{} has no water; 0 is land, and 1 is water", mask.name());
  return water;
}

DineofCube read_dineof_cube(const mpi::Communicator& world, const Resources& resources, DineofArray& data,
                            const WaterMap& water, bool with_exact) {
  const Index dates = data.layers();
  const auto domain = std::make_shared<const Domain>(
      world, resources, Grid{indices_to(data.box().height()), indices_to(data.box().width())},
      TimeAxis{indices_to(dates)}, water);
  const Box& tile = domain->tile;

  // Blocks are made of whole chunks, so that a rank inflates each of them once.
  constexpr Index kBlockCells = Index{1} << 19;
  const auto [chunk_dates, chunk_rows] = data.chunk();
  const Index block_dates = std::min(dates, round_up(ceil_div(kBlockCells, tile.area() + 1), chunk_dates));
  const Index block_rows = round_up(ceil_div(2 * kBlockCells, (block_dates * tile.width()) + 1), chunk_rows);
  resources.require(world, 3 * block_dates * std::min(block_rows, tile.height()) * tile.width() * bytes_of<double>,
                    "reading " + data.name());

  std::vector<SpillableArray<Observation>> scenes(dates);
  std::vector<SpillableArray<double>> exact(dates);
  world.run_and_propagate_errors([&] {
    for (Index first = 0; first < dates; first += block_dates) {
      const Range block{first, std::min(dates, first + block_dates)};
      std::vector<Scene> found(block.size());
      std::vector<std::vector<double>> found_exact(block.size());
      const auto take = [&](Index date, Index y, std::span<const double> values) {
        const std::uint8_t* is_water = domain->water.row(0, y).data();
        const Index start = tile.pixel_at(y, tile.x0);
        for (Index x = 0; x < std::ssize(values); ++x) {
          if (std::isnan(values[x]) || is_water[x] == 0) continue;
          found[date - first].push_back({static_cast<std::int32_t>(start + x), static_cast<float>(values[x])});
          if (with_exact) found_exact[date - first].push_back(values[x]);
        }
      };
      for (Index y = tile.y0 / block_rows * block_rows; y < tile.y1 && !tile.empty(); y += block_rows)
        data.scan(block, tile.intersect({y, y + block_rows, tile.x0, tile.x1}), take);
      for (Index date = first; date < block.last; ++date) {
        scenes[date] = {resources.storage(), std::move(found[date - first])};
        exact[date] = {resources.storage(), std::move(found_exact[date - first])};
      }
    }
  });
  DineofCube cube{{domain, std::move(scenes)}, std::move(exact)};
  if (cube.observations.count() == 0) fail("{} has no observation on water", data.name());
  return cube;
}

}  // namespace halocline::io
