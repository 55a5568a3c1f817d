#include "fill/cloudboost/block_data_term.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/filters/smoother.h"
#include "decomposition/grid/slabs.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

/// The variance of one pixel's noise, and of the detail within a block, in the priors' units.
constexpr float kNoise = 0.15F;
constexpr float kDetail = 0.1F;

std::vector<float> compute_closeness(const TimeAxis& time, Range dates) {
  const double step = time.typical_step();
  std::vector<float> closeness(dates.size() + 1);
  for (Index date = dates.first + 1; date < dates.last; ++date)
    closeness[date - dates.first] =
        static_cast<float>(step / std::max(time.days[date] - time.days[date - 1], step / 10));
  return closeness;
}

/// Along rows and then along columns: the sum of the steps between neighbours, and the number of clear dates behind it.
Field<float> steps_between(const CoarseGrid& coarse_grid, const Field<float>& counts, const Field<float>& totals) {
  const Box& tile = coarse_grid.tile();
  Field<float> steps(tile, 4);
  parallel_rows(2, {tile.y0, tile.y1}, tile.width() * counts.layers(), [&](Index axis, Index y) {
    for (Index date = 0; date < counts.layers(); ++date) {
      for_lanes(tile.width(),
                [next = axis == 0 ? 1 : coarse_grid.box().width(), count = &counts(date, y, tile.x0),
                 total = &totals(date, y, tile.x0), step = steps.row(2 * axis, y).data(),
                 clear = steps.row((2 * axis) + 1, y).data(), pixel_share = 1 / coarse_grid.block_area()](Index i) {
                  const float share = std::min(count[i], count[i + next]) * pixel_share;
                  step[i] += share * std::abs((total[i] / std::max(count[i], 1.0F)) -
                                              (total[i + next] / std::max(count[i + next], 1.0F)));
                  clear[i] += share;
                });
    }
  });
  return steps;
}

/// A tie weakens with the square of the local step, where that is above the mean. Collective.
Field<float> ties_from(const CoarseGrid& coarse_grid, const Domain& domain, const Field<float>& steps) {
  std::array<mpi::ExactSum, 2> overall;
  for (Index layer = 0; layer < steps.layers(); ++layer) {
    for (const float value : steps.layer(layer)) overall.at(layer % 2).add(value);
  }
  mpi::ExactSum::reduce(domain.world, overall);
  const auto per_mean = static_cast<float>(overall[0].value() > 0 ? overall[1].value() / overall[0].value() : 0);
  Smoother local(domain.world, domain.tiling.coarsened(coarse_grid.step()), {1, 1});
  local.apply(steps);
  const Box& tile = coarse_grid.tile();
  Field<float> ties(coarse_grid.box(), 2);
  for (Index axis = 0; axis < 2; ++axis) {
    for (Index y = tile.y0; y < tile.y1; ++y) {
      const float* step = local.row(2 * axis, y, tile.x0, tile.width(), nullptr);
      const float* clear = local.row((2 * axis) + 1, y, tile.x0, tile.width(), nullptr);
      for (Index i = 0; i < tile.width(); ++i) {
        // One more date, of the mean step, steadies the ratio.
        const float smoothness = std::min(1.0F, (clear[i] + 1) / ((step[i] * per_mean) + 1));
        ties(axis, y, tile.x0 + i) = smoothness * smoothness;
      }
    }
  }
  coarse_grid.exchange(ties);
  std::ranges::transform(ties.values(), coarse_grid.links().values(), ties.values().begin(), std::multiplies());
  return ties;
}

}  // namespace

Field<float> compute_support(const Observations& observations, Range dates) {
  // In blocks.
  constexpr double kSigma = 8;
  constexpr double kFullSupportCount = 100;
  const Domain& domain = observations.domain();
  const Box blocks = domain.tile.coarsened(Tiling::kBlock);
  Field<float> support(blocks, dates.size());
  parallel_for(dates.size(), [&](Index layer) {
    Index y = domain.tile.y0;
    for (const Observation& cell : observations.scene(dates.first + layer)) {
      while (cell.pixel >= domain.tile.pixel_at(y, domain.tile.x1)) ++y;
      support(layer, y / Tiling::kBlock, (cell.pixel - domain.tile.pixel_at(y, 0)) / Tiling::kBlock) += 1;
    }
  });
  Smoother smoother(domain.world, domain.tiling.coarsened(Tiling::kBlock), {kSigma, 1});
  smoother.apply(support);
  // All of a small lake is the neighbourhood of its observations.
  const double full_count = std::min(kFullSupportCount, static_cast<double>(domain.water_pixels) / 32);
  const auto scale = static_cast<float>(2 * std::numbers::pi * kSigma * kSigma / full_count);
  parallel_rows(dates.size(), {blocks.y0, blocks.y1}, blocks.width(), [&](Index layer, Index y) {
    const float* density = smoother.row(layer, y, blocks.x0, blocks.width(), nullptr);
    const std::span<float> row = support.row(layer, y);
    std::ranges::transform(row, std::span(density, row.size()), row.begin(), [&](float own_count, float nearby) {
      const float fraction = std::min(1.0F, nearby * scale);
      return own_count > 0 ? fraction * fraction * fraction : 1;
    });
  });
  return support;
}

std::vector<Index> find_weakly_supported_dates(const Domain& domain, const Field<float>& support) {
  std::vector<Index> counts(support.layers());
  for (Index layer = 0; layer < support.layers(); ++layer)
    counts[layer] = std::ranges::count_if(support.layer(layer), [](float factor) { return factor < 1; });
  domain.world.reduce(counts, mpi::Reduction::sum);
  std::vector<Index> layers = dates_in({0, support.layers()});
  std::erase_if(layers, [&](Index layer) { return counts[layer] == 0; });
  return layers;
}

void BlockDataTerm::collect(const CoarseGrid& coarse_grid, const Observations& anomalies, Range dates,
                            const Field<float>& support) {
  closeness = compute_closeness(anomalies.domain().time, dates);
  weights.resize(coarse_grid.box(), dates.size());
  totals.resize(coarse_grid.box(), dates.size());
  parallel_for(dates.size(), [&](Index layer) {
    const std::span<float> counts = weights.layer(layer);
    const std::span<float> sums = totals.layer(layer);
    std::ranges::fill(counts, 0);
    std::ranges::fill(sums, 0);
    for (const auto [pixel, anomaly] : anomalies.scene(dates.first + layer)) {
      counts[coarse_grid.get_block(pixel)] += 1;
      sums[coarse_grid.get_block(pixel)] += anomaly;
    }
  });
  coarse_grid.exchange(weights);
  coarse_grid.exchange(totals);

  ties = ties_from(coarse_grid, anomalies.domain(), steps_between(coarse_grid, weights, totals));
  const Index width = coarse_grid.box().width();
  degree.assign(coarse_grid.box().area(), 0);
  for (Index block = width; block < std::ssize(degree); ++block)
    degree[block] =
        ties.layer(0)[block] + ties.layer(0)[block - 1] + ties.layer(1)[block] + ties.layer(1)[block - width];

  parallel_for(dates.size(), [&](Index layer) {
    // A few clear pixels may all lie in one corner, and so stand badly for their block.
    for_lanes(coarse_grid.box().area(), [count = weights.layer(layer).data(), total = totals.layer(layer).data(),
                                         area = coarse_grid.block_area()](Index i) {
      const float each = 1 / (kNoise + (kDetail * count[i] * (1.1F - (count[i] / area))));
      count[i] *= each;
      total[i] *= each;
    });
    const Box& blocks = support.box();
    for (Index block = 0; block < blocks.area(); ++block) {
      const float factor = support.layer(layer)[block];
      if (factor == 1) continue;
      const Box corner{blocks.get_y(block), blocks.get_y(block) + 1, blocks.get_x(block), blocks.get_x(block) + 1};
      const Box part = corner.refined(Tiling::kBlock / coarse_grid.step()).intersect(coarse_grid.tile());
      for (Index i = 0; i < part.area(); ++i) {
        weights(layer, part.get_y(i), part.get_x(i)) *= factor;
        totals(layer, part.get_y(i), part.get_x(i)) *= factor;
      }
    }
  });
}

}  // namespace halocline
