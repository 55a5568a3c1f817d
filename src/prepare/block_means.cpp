#include "prepare/block_means.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <ranges>

#include "core/parallel.h"
#include "decomposition/grid/halo.h"

namespace halocline {
namespace {

constexpr Index kBlockSide = 4;
constexpr Index kBlockRadius = 2;

}  // namespace

BlockMeans::BlockMeans(const Observations& observations, std::span<const Slab> slabs)
    : tile_(observations.domain().tile), means_(observations.dates()) {
  const Domain& domain = observations.domain();
  const HaloPlan halo(domain.tiling.coarsened(kBlockSide), domain.world.rank(), kBlockRadius);
  blocks_ = halo.box();
  Field<float> means;
  for (const Slab slab : slabs) {
    means.resize(blocks_, std::ssize(slab));
    parallel_for(std::ssize(slab), [&](Index layer) {
      const std::span<float> sums = means.layer(layer);
      std::ranges::fill(sums, 0);
      std::vector<float> counts(sums.size());
      Index y = tile_.y0;
      for (const auto [pixel, value] : observations.scene(slab[layer])) {
        while (pixel >= tile_.pixel_at(y, tile_.x1)) ++y;
        const Index block = blocks_.pixel_at(y / kBlockSide, (pixel - tile_.pixel_at(y, 0)) / kBlockSide);
        sums[block] += value;
        counts[block] += 1;
      }
      // An empty block gets NaN.
      std::ranges::transform(sums, counts, sums.begin(), std::divides());
    });
    halo.exchange(domain.world, means);
    for (Index layer = 0; layer < std::ssize(slab); ++layer)
      means_[slab[layer]] = {domain.resources.storage(), std::vector<float>(std::from_range, means.layer(layer))};
  }
}

void BlockMeans::collect_nearby(std::span<const float> means, Index pixel, std::vector<float>& values) const {
  const Index centre = blocks_.pixel_at(tile_.get_y(pixel) / kBlockSide, tile_.get_x(pixel) / kBlockSide);
  for (Index dy = -kBlockRadius; dy <= kBlockRadius; ++dy) {
    std::ranges::copy_if(means.subspan(centre + (dy * blocks_.width()) - kBlockRadius, (2 * kBlockRadius) + 1),
                         std::back_inserter(values), [](float mean) { return !std::isnan(mean); });
  }
}

}  // namespace halocline
