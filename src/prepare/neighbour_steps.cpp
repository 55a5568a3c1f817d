#include "prepare/neighbour_steps.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>

#include "core/parallel.h"

namespace halocline {
namespace {

/// A bin is a float's exponent and the top three bits of its mantissa.
constexpr unsigned kBinShift = 20;
constexpr Index kBinCount = 2048;
constexpr Index kMinPairCount = 30;
/// The dates whose histograms are reduced together.
constexpr Index kBatchDates = 64;

void add_differences(std::span<const Observation> scene, const Box& tile, std::span<Index> histogram) {
  Index row_start = 0;
  Index row_end = 0;
  for (std::size_t i = 0; i + 1 < scene.size(); ++i) {
    if (scene[i].pixel >= row_end) {
      row_start = tile.pixel_at(tile.get_y(scene[i].pixel), tile.x0);
      row_end = row_start + tile.width();
    }
    // Tiles start on multiples of the block, so a pair within one block is the same pair on any tiling.
    const bool same_block =
        (scene[i].pixel - row_start) / Tiling::kBlock == (scene[i + 1].pixel - row_start) / Tiling::kBlock;
    const float difference = std::abs(scene[i + 1].value - scene[i].value);
    if (same_block && scene[i + 1].pixel < row_end && difference > 0)
      ++histogram[std::bit_cast<std::uint32_t>(difference) >> kBinShift];
  }
}

float find_upper_quartile(std::span<const Index> histogram) {
  const Index total = std::reduce(histogram.begin(), histogram.end());
  if (total < kMinPairCount) return 0;
  std::uint32_t bin = 0;
  for (Index below = histogram[0]; 4 * below < 3 * total;) below += histogram[++bin];
  return std::bit_cast<float>((bin << kBinShift) | (1U << (kBinShift - 1)));
}

}  // namespace

std::vector<float> measure_neighbour_steps(const Observations& observations) {
  const Domain& domain = observations.domain();
  std::vector<float> steps(observations.dates());
  std::vector<Index> cumulative(kBinCount);
  for (Index first = 0; first < observations.dates(); first += kBatchDates) {
    const Index count = std::min(kBatchDates, observations.dates() - first);
    std::vector<Index> histograms(count * kBinCount);
    const auto get_histogram = [&](Index i) { return std::span(histograms).subspan(i * kBinCount, kBinCount); };
    parallel_for(count,
                 [&](Index i) { add_differences(observations.scene(first + i), domain.tile, get_histogram(i)); });
    if (observations.causal()) domain.world.reduce(histograms, mpi::Reduction::sum);
    for (Index i = 0; i < count; ++i) {
      std::ranges::transform(cumulative, get_histogram(i), cumulative.begin(), std::plus());
      if (observations.causal()) steps[first + i] = find_upper_quartile(cumulative);
    }
  }
  if (observations.causal()) return steps;
  domain.world.reduce(cumulative, mpi::Reduction::sum);
  std::ranges::fill(steps, find_upper_quartile(cumulative));
  return steps;
}

}  // namespace halocline
