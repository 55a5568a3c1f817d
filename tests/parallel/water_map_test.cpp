#include "decomposition/grid/water_map.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/random.h"
#include "support/world.h"

namespace halocline::test {
namespace {

bool is_marked_water(Index y, Index x) { return x > y / 3 && Random(y / 20).uniform(x / 20) < 0.6; }

TEST(WaterMap, MarksScatteredOverTheRanksGiveTheTilesAndWaterOfOneMap) {
  const Grid grid = grid_of(333, 301);
  WaterMap whole(grid.box());
  WaterMap scattered(grid.box());
  for (Index pixel = 0; pixel < grid.box().area(); ++pixel) {
    if (!is_marked_water(grid.box().get_y(pixel), grid.box().get_x(pixel))) continue;
    whole.mark(pixel);
    // Some are marked on two ranks.
    for (const Index draw : {0, 1}) {
      if (Random(pixel).below(world().size(), draw) == world().rank()) scattered.mark(pixel);
    }
  }
  const Domain domain(world(), Resources(world(), {}), grid, daily(1), scattered);
  EXPECT_EQ(domain.tiling.tiles, Tiling::balanced(whole, false, world().size()).tiles);
  Index wrong = 0;
  for (Index pixel = 0; pixel < domain.tile.area(); ++pixel) {
    wrong += (domain.water.values()[pixel] != 0) == is_marked_water(domain.tile.get_y(pixel), domain.tile.get_x(pixel))
                 ? 0
                 : 1;
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(domain.water_pixels, whole.counts(grid.box(), 1000).values().front());
}

TEST(WaterMap, WhatARankHoldsDoesNotGrowWithTheRanksAndTheGrid) {
  WaterMap water({0, Index{128} * world().size(), 0, 256});
  if (world().is_root()) water.mark(water.box());
  EXPECT_EQ(water.spread(world()).bytes(), 128 * 256 / 8);
}

TEST(WaterMap, RefusesTheMarksOfAnotherGrid) {
  WaterMap large({0, 200, 0, 200});
  large.mark(199, 199);
  EXPECT_FALSE(WaterMap({0, 100, 0, 100}).unpack(large.packed(large.box())));
}

}  // namespace
}  // namespace halocline::test
