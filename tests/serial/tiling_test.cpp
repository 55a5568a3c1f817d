#include "decomposition/grid/tiling.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "core/noise.h"
#include "decomposition/memory/sizing.h"

namespace halocline {
namespace {

WaterMap ragged_sea(Index rows, Index columns, Random random, float shore) {
  WaterMap water({0, rows, 0, columns});
  for (Index y = 0; y < rows; ++y) {
    std::vector<float> height(columns);
    Noise{.random = random, .length = static_cast<double>(columns + 30) / 3}.add_to(height, 0, y, 0);
    for (Index x = 0; x < columns; ++x) {
      if (height[x] > shore) water.mark(water.box().pixel_at(y, x));
    }
  }
  return water;
}

TEST(Tiling, EveryWaterPixelHasExactlyOneOwner) {
  for (Index trial = 0; trial < 60; ++trial) {
    const Random random(trial);
    const WaterMap water = ragged_sea(1 + random.below(70, 0), 1 + random.below(70, 1), random, 0.1F);
    const Tiling tiling = Tiling::balanced(water, false, 1 + static_cast<int>(random.below(40, 2)));
    for (Index pixel = 0; pixel < water.box().area(); ++pixel) {
      const Index y = water.box().get_y(pixel);
      const Index x = water.box().get_x(pixel);
      const Index owners = std::ranges::count_if(tiling.tiles, [&](const Box& tile) { return tile.contains(y, x); });
      ASSERT_TRUE(owners == 1 || (owners == 0 && !water.contains(y, x))) << "trial " << trial;
    }
    for (const Box& tile : tiling.tiles) EXPECT_EQ((tile.y0 % Tiling::kBlock) + (tile.x0 % Tiling::kBlock), 0);
  }
}

double imbalance(const WaterMap& water, int ranks) {
  double total = 0;
  double most = 0;
  for (const Box& tile : Tiling::balanced(water, false, ranks).tiles) {
    Index count = 0;
    for (Index pixel = 0; pixel < tile.area(); ++pixel)
      count += water.contains(tile.get_y(pixel), tile.get_x(pixel)) ? 1 : 0;
    total += tile_work(count, tile.area());
    most = std::max(most, tile_work(count, tile.area()));
  }
  return most * ranks / total;
}

TEST(Tiling, SharesTheWorkOfARaggedCoastEvenly) {
  for (Index seed = 0; seed < 4; ++seed) {
    const WaterMap water = ragged_sea(600, 800, Random(seed), -0.1F);
    for (const int ranks : {2, 3, 5, 16}) EXPECT_LT(imbalance(water, ranks), 1.15) << ranks << " ranks, seed " << seed;
  }
}

TEST(Tiling, SharesAGridThatIsCountedInLargerBlocks) {
  const WaterMap water = ragged_sea(2100, 2300, Random(3), 0.1F);
  for (const int ranks : {7, 100}) EXPECT_LT(imbalance(water, ranks), 1.15) << ranks << " ranks";
}

}  // namespace
}  // namespace halocline
