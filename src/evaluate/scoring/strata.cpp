#include "evaluate/scoring/strata.h"

#include <algorithm>
#include <cmath>

#include "decomposition/grid/halo.h"
#include "evaluate/masking/masking.h"

namespace halocline {
namespace {

constexpr std::array<Index, 3> kReaches = {1, 4, 16};

std::vector<float> compute_quartiles(const Observations& observations) {
  const Observations sample = draw_sample(observations, 100000, Random(0));
  std::vector<float> values;
  for (Index date = 0; date < sample.dates(); ++date) {
    for (const Observation& observation : sample.scene(date)) values.push_back(observation.value);
  }
  values = observations.domain().world.all_gather(values);
  std::ranges::sort(values);
  return {values[values.size() / 4], values[values.size() / 2], values[3 * values.size() / 4]};
}

/// The number of values before each corner, from which that in any window is four look-ups.
Field<std::uint32_t> running_counts(const Field<float>& image) {
  const Box& box = image.box();
  Field<std::uint32_t> counts(box.grown(1));
  for (Index y = box.y0; y < box.y1; ++y) {
    std::uint32_t in_row = 0;
    for (Index x = box.x0; x < box.x1; ++x) {
      in_row += std::isnan(image(0, y, x)) ? 0 : 1;
      counts(0, y + 1, x + 1) = counts(0, y, x + 1) + in_row;
    }
  }
  return counts;
}

Index distance_class(const Field<std::uint32_t>& counts, Index y, Index x) {
  return std::ranges::count_if(kReaches, [&](Index reach) {
    const Box window = Box{y, y + 1, x, x + 1}.grown(reach);
    return counts(0, window.y1, window.x1) + counts(0, window.y0, window.x0) ==
           counts(0, window.y0, window.x1) + counts(0, window.y1, window.x0);
  });
}

}  // namespace

Strata::Strata(const ValidationSplit& split) : edges_(compute_quartiles(split.hidden)), strata_(split.hidden.dates()) {
  const Domain& domain = split.hidden.domain();
  const HaloPlan halo(domain.tiling, domain.world.rank(), kReaches.back());
  domain.resources.require(domain.world, 12 * halo.box().area(), "measuring the distances to observations");
  Field<float> image(halo.box());
  for (Index date = 0; date < split.hidden.dates(); ++date) {
    if (split.hidden.count(date) == 0) continue;
    split.visible.spread(date, image, 0);
    halo.exchange(domain.world, image);
    const Field<std::uint32_t> counts = running_counts(image);
    std::vector<std::uint8_t> strata;
    for (const auto [pixel, value] : split.hidden.scene(date)) {
      const Index distance = split.visible.count(date) == 0
                                 ? std::ssize(kDistances) - 1
                                 : distance_class(counts, domain.tile.get_y(pixel), domain.tile.get_x(pixel));
      strata.push_back(static_cast<std::uint8_t>((distance * kValueRanges) +
                                                 (std::ranges::upper_bound(edges_, value) - edges_.begin())));
    }
    strata_[date] = {domain.resources.storage(), std::move(strata)};
  }
}

}  // namespace halocline
