#include "decomposition/filters/block_images.h"

#include <array>
#include <bit>
#include <cmath>

#include "core/vectors.h"

namespace halocline {
namespace {

/// Interpolates `count` blocks onto their pixels. `blocks` also holds the neighbour beyond each end.
template <Index kStep>
void interpolate(const float* blocks, Index count, float* pixels) {
  for_lanes(count, [=](Index block) {
    const float centre = blocks[block + 1];
    for (Index i = 0; i < kStep; ++i) {
      const float distance = ((static_cast<float>(i) + 0.5F) / kStep) - 0.5F;
      const float neighbour = blocks[distance < 0 ? block : block + 2];
      pixels[(block * kStep) + i] = centre + (std::abs(distance) * (neighbour - centre));
    }
  });
}

}  // namespace

void BlockImages::resize(Index layers) {
  rows_.resize({blocks_.y0, blocks_.y1, tile_.x0, tile_.coarsened(step_).x1 * step_}, layers);
}

void BlockImages::set_row(Index layer, Index y, const float* values) {
  constexpr std::array kInterpolators = {interpolate<2>, interpolate<4>, interpolate<8>};
  kInterpolators.at(std::countr_zero(static_cast<std::size_t>(step_)) - 1)(values, blocks_.width() - 2,
                                                                           rows_.row(layer, y).data());
}

const float* BlockImages::row(Index layer, Index y, Index x0, Index count, float* scratch) const {
  if (step_ == 1) return &rows_(layer, y, x0);
  // Twice the distance from the centre of block 0, in pixels.
  const Index position = (2 * y) + 1 - step_;
  const Index block = position >> std::countr_zero(static_cast<std::size_t>(2 * step_));
  const float share = static_cast<float>(position - (2 * step_ * block)) / static_cast<float>(2 * step_);
  for_lanes(count, [=, low = &rows_(layer, block, x0), high = &rows_(layer, block + 1, x0)](Index i) {
    scratch[i] = low[i] + (share * (high[i] - low[i]));
  });
  return scratch;
}

}  // namespace halocline
