#include "decomposition/filters/smoother.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/filters/row_kernels.h"

namespace halocline {
namespace {

std::vector<float> gaussian_weights(Gaussian gaussian) {
  // Averaging over blocks and interpolating back add a quarter of a block's square to the variance.
  const double blocks = gaussian.sigma / static_cast<double>(gaussian.step);
  const double variance = (blocks * blocks) - (gaussian.step > 1 ? 0.25 : 0);
  std::vector<double> heights(static_cast<std::size_t>(std::ceil(3 * blocks)) + 1);
  double total = -1;
  for (std::size_t k = 0; k < heights.size(); ++k) {
    heights[k] = std::exp(-0.5 * static_cast<double>(k * k) / variance);
    total += 2 * heights[k];
  }
  std::vector<float> weights;
  weights.reserve(heights.size());
  for (const double height : heights) weights.push_back(static_cast<float>(height / total));
  return weights;
}

std::vector<float>& thread_scratch() {
  thread_local std::vector<float> scratch;
  return scratch;
}

}  // namespace

Smoother::Smoother(const mpi::Communicator& world, const Tiling& tiling, Gaussian gaussian)
    : world_(world),
      tile_(tiling.tiles[world.rank()]),
      step_(gaussian.step),
      weights_(gaussian_weights(gaussian)),
      halo_(tiling.coarsened(step_), world_.rank(), std::ssize(weights_) - (step_ > 1 ? 0 : 1)),
      result_(tile_, step_) {}

double Smoother::bytes_per_pixel(Gaussian gaussian) {
  const auto step = static_cast<double>(gaussian.step);
  return 4 * (1 + step) / (step * step);
}

void Smoother::coarsen_row(const Field<float>& field, Index layer, Index y, std::vector<float>& scratch) {
  const Box own = tile_.coarsened(step_);
  float* out = &blocks_(layer, y, own.x0);
  if (step_ == 1) {
    std::ranges::copy(field.row(layer, y), out);
    return;
  }
  Index length = own.width() * step_;
  scratch.assign(2 * length, 0);
  float* sums = scratch.data();
  for (Index row = y * step_; row < std::min(tile_.y1, (y + 1) * step_); ++row) {
    for_lanes(tile_.width(), [=, values = field.row(layer, row).data()](Index i) { sums[i] += values[i]; });
  }
  for (; length > own.width(); length /= 2) {
    float* halved = length == 2 * own.width() ? out : sums + length;
    for_lanes(length / 2, [=](Index i) { halved[i] = 0.25F * (sums[2 * i] + sums[(2 * i) + 1]); });
    sums = halved;
  }
}

void Smoother::filter_row(Index layer, Index y, std::vector<float>& scratch) {
  const Index width = blocks_.box().width();
  scratch.resize(2 * width);
  const std::span<float> columns = std::span(scratch).first(width);
  convolve(blocks_.row(layer, y).data(), width, weights_, columns);
  const std::span<float> filtered =
      step_ == 1 ? result_.pixel_row(layer, y) : std::span(scratch).subspan(width, result_.blocks().width());
  convolve(&columns[weights_.size() - 1], 1, weights_, filtered);
  if (step_ > 1) result_.set_row(layer, y, filtered.data());
}

void Smoother::apply(const Field<float>& field) {
  const Box own = tile_.coarsened(step_);
  blocks_.resize(halo_.box(), field.layers());
  result_.resize(field.layers());
  parallel_rows(field.layers(), {own.y0, own.y1}, tile_.width() * step_,
                [&](Index layer, Index y) { coarsen_row(field, layer, y, thread_scratch()); });
  halo_.exchange(world_, blocks_);
  parallel_rows(field.layers(), {result_.blocks().y0, result_.blocks().y1}, tile_.width(),
                [&](Index layer, Index y) { filter_row(layer, y, thread_scratch()); });
}

}  // namespace halocline
