#include "fill/cloudboost/coarse_grid.h"

#include <algorithm>
#include <array>
#include <span>

namespace halocline {
namespace {

/// Water on either side of a spit is a little alike, and a mask made of observed pixels has false spits.
constexpr float kAcrossLand = 0.02F;

std::array<Index, 8> find_neighbours(Index block, Index width) {
  return {block - width - 1, block - width,     block - width + 1, block - 1,
          block + 1,         block + width - 1, block + width,     block + width + 1};
}

}  // namespace

CoarseGrid::CoarseGrid(const Domain& domain, Index step)
    : domain_(&domain),
      step_(step),
      tile_(domain.tile.coarsened(step)),
      halo_(domain.tiling.coarsened(step), domain.world.rank(), kHalo),
      wet_(box()),
      links_(box(), 2) {
  mark_contacts();
  exchange(wet_);
  exchange(links_);
  const Index width = box().width();
  const std::span<const float> wet = wet_.values();
  const std::span<float> along_row = links_.layer(0);
  const std::span<float> along_column = links_.layer(1);
  for (Index block = 0; block < box().area(); ++block) {
    const auto link = [&](float contact, bool within, Index next) {
      return within ? wet[block] * wet[next] * std::max(contact, kAcrossLand) : 0;
    };
    along_row[block] = link(along_row[block], (block + 1) % width != 0, block + 1);
    along_column[block] = link(along_column[block], block + width < box().area(), block + width);
    if (wet[block] == 0 && tile_.grown(1).contains(box().get_y(block), box().get_x(block)) &&
        std::ranges::any_of(find_neighbours(block, width), [&](Index other) { return wet[other] != 0; }))
      shore_.push_back(block);
  }
}

void CoarseGrid::mark_contacts() {
  const Box& tile = domain_->tile;
  const HaloPlan rim(domain_->tiling, domain_->world.rank(), 1);
  Field<float> water(rim.box());
  for (Index y = tile.y0; y < tile.y1; ++y) std::ranges::copy(domain_->water.row(0, y), &water(0, y, tile.x0));
  rim.exchange(domain_->world, water);
  block_of_pixel_.reserve(tile.area());
  for (Index y = tile.y0; y < tile.y1; ++y) {
    for (Index x0 = tile.x0; x0 < tile.x1; x0 += step_) {
      const Index block = box().pixel_at(y / step_, x0 / step_);
      const Index x1 = std::min(tile.x1, x0 + step_);
      for (Index x = x0; x < x1; ++x) {
        block_of_pixel_.push_back(static_cast<std::int32_t>(block));
        if (water(0, y, x) == 0) continue;
        wet_.values()[block] = 1;
        if (x + 1 == x1 && water(0, y, x1) != 0) links_.layer(0)[block] = 1;
        if (((y + 1) & (step_ - 1)) == 0 && water(0, y + 1, x) != 0) links_.layer(1)[block] = 1;
      }
    }
  }
}

void CoarseGrid::extend_ashore(std::span<float> layer) const {
  const std::span<const float> wet = wet_.values();
  for (const Index block : shore_) {
    float total = 0;
    float count = 0;
    for (const Index other : find_neighbours(block, box().width())) {
      total += wet[other] * layer[other];
      count += wet[other];
    }
    layer[block] = total / count;
  }
}

void CoarseGrid::clear_land(std::span<float> layer) const {
  std::ranges::transform(layer, wet_.values(), layer.begin(), std::multiplies());
}

}  // namespace halocline
