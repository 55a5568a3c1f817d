#include "evaluate/intervals/error_predictors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/fast_math.h"
#include "core/parallel.h"
#include "core/vectors.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

/// In time steps, which float holds exactly.
constexpr float kNever = 1e7F;
/// Beyond this many steps an observation says no more than the pixel's usual value does.
constexpr float kOldestAge = 60;
/// A date with no observation within this many steps lies in a blackout.
constexpr float kBlackoutSteps = 1.5F;
/// Keeps the logarithms of a constant field finite.
constexpr float kTiny = 1e-20F;

}  // namespace

ErrorPredictors::ErrorPredictors(const Observations& observations)
    : observations_(&observations),
      blocks_(observations.domain().tiling.coarsened(kBlock)),
      box_(observations.domain().tile.coarsened(kBlock)),
      water_(box_.area()),
      block_observations_(observations.dates()),
      last_time_(box_.area(), -kNever),
      next_time_(box_.area(), kNever),
      variability_sums_(box_, 4),
      variability_(box_, 2),
      today_(box_, 4),
      near_(observations.domain().world, blocks_, {1, 1}),
      wide_(observations.domain().world, blocks_, {4, 2}),
      terms_(box_, kTerms),
      remoteness_(box_) {
  const Domain& domain = observations.domain();
  block_of_pixel_.reserve(domain.tile.area());
  for (Index y = domain.tile.y0; y < domain.tile.y1; ++y) {
    for (Index x = domain.tile.x0; x < domain.tile.x1; ++x) {
      block_of_pixel_.push_back(static_cast<std::int32_t>(box_.pixel_at(y / kBlock, x / kBlock)));
      water_[block_of_pixel_.back()] += domain.water(0, y, x);
    }
  }
  const double step = domain.time.typical_step();
  for (const double day : domain.time.days)
    times_.push_back(static_cast<float>((day - domain.time.days.front()) / step));
  parallel_for(observations.dates(),
               [&](Index date) { block_observations_[date] = {domain.resources.storage(), summarize_blocks(date)}; });
  link_block_observations();
  classify_dates();
  if (!observations.causal()) smooth_variability();
}

std::vector<ErrorPredictors::BlockObservation> ErrorPredictors::summarize_blocks(Index date) const {
  struct Sums {
    float count;
    float total;
    float departures;
  };
  const std::vector<Loaded<Observation>> scenes = observations_->load_sensor_scenes(date);
  std::vector<Sums> sums(box_.area());
  for (const auto& scene : scenes) {
    for (const auto [pixel, value] : scene) {
      sums[get_block(pixel)].count += 1;
      sums[get_block(pixel)].total += value;
    }
  }
  for (Sums& block : sums) block.total /= std::max(1.0F, block.count);
  for (const auto& scene : scenes) {
    for (const auto [pixel, value] : scene)
      sums[get_block(pixel)].departures += std::abs(value - sums[get_block(pixel)].total);
  }
  std::vector<BlockObservation> block_observations;
  for (std::int32_t block = 0; block < box_.area(); ++block) {
    const auto [count, mean, departures] = sums[block];
    if (count > 0)
      block_observations.push_back(
          {block, std::min(count, water_[block]) / (kBlock * kBlock), mean, departures / count, -1, kNever});
  }
  return block_observations;
}

void ErrorPredictors::link_block_observations() {
  const auto revise = [&](Index date, const auto& change) {
    const Loaded<BlockObservation> stored = std::exchange(block_observations_[date], {}).load();
    std::vector<BlockObservation> block_observations(stored.begin(), stored.end());
    std::ranges::for_each(block_observations, change);
    block_observations_[date] = {observations_->domain().resources.storage(), std::move(block_observations)};
  };
  std::vector<float> last_mean(box_.area(), kMissing);
  for (Index date = 0; date < observations_->dates(); ++date) {
    revise(date, [&](BlockObservation& block_observation) {
      const float before = std::exchange(last_mean[block_observation.block], block_observation.mean);
      if (!std::isnan(before)) block_observation.change = std::abs(block_observation.mean - before);
      if (!observations_->causal()) accumulate_variability(block_observation);
    });
  }
  for (Index date = observations_->dates() - 1; date >= 0 && !observations_->causal(); --date) {
    revise(date, [&](BlockObservation& block_observation) {
      block_observation.next_time = std::exchange(next_time_[block_observation.block], times_[date]);
    });
  }
}

void ErrorPredictors::classify_dates() {
  std::vector<float> seen;
  for (Index date = 0; date < observations_->dates(); ++date) {
    const Index count = observations_->count_with_sensors(date);
    kinds_.push_back(count > 0 ? GapKind::cloud : GapKind::blackout);
    if (count > 0) seen.push_back(times_[date]);
  }
  for (Index date = 0; date < observations_->dates(); ++date) {
    const auto first = std::ranges::lower_bound(seen, times_[date] - kBlackoutSteps);
    const bool near = first != seen.end() && *first < times_[date] + (observations_->causal() ? 0 : kBlackoutSteps);
    if (kinds_[date] == GapKind::blackout && near) kinds_[date] = GapKind::whole_date;
  }
}

std::vector<float> ErrorPredictors::compute_land_fractions() const {
  const Domain& domain = observations_->domain();
  const HaloPlan halo(blocks_, domain.world.rank(), 1);
  Field<float> water(halo.box());
  water.unpack(0, box_, water_);
  halo.exchange(domain.world, water);
  std::vector<float> fractions(box_.area());
  for (Index block = 0; block < box_.area(); ++block) {
    const Box own{box_.get_y(block), box_.get_y(block) + 1, box_.get_x(block), box_.get_x(block) + 1};
    const Box around = own.grown(1).intersect(blocks_.grid);
    float total = 0;
    for (Index i = 0; i < around.area(); ++i) total += water(0, around.get_y(i), around.get_x(i));
    fractions[block] = 1 - (total / static_cast<float>(around.refined(kBlock).intersect(domain.tiling.grid).area()));
  }
  return fractions;
}

void ErrorPredictors::accumulate_variability(const BlockObservation& block_observation) {
  const float changed = block_observation.change < 0 ? 0 : block_observation.cover;
  variability_sums_.layer(0)[block_observation.block] += changed * block_observation.change;
  variability_sums_.layer(1)[block_observation.block] += changed;
  variability_sums_.layer(2)[block_observation.block] += block_observation.cover * block_observation.roughness;
  variability_sums_.layer(3)[block_observation.block] += block_observation.cover;
}

void ErrorPredictors::smooth_variability() {
  constexpr float kPrior = 0.5F;
  std::array<mpi::ExactSum, 4> overall;
  for (Index layer = 0; layer < 4; ++layer) {
    for (const float value : variability_sums_.layer(layer)) overall.at(layer).add(value);
  }
  mpi::ExactSum::reduce(observations_->domain().world, overall);
  near_.apply(variability_sums_);
  for (Index variability = 0; variability < 2; ++variability) {
    const auto usual =
        static_cast<float>(overall.at(2 * variability).value() / (overall.at((2 * variability) + 1).value() + kTiny));
    for (Index y = box_.y0; y < box_.y1; ++y) {
      const float* total = near_.row(2 * variability, y, box_.x0, box_.width(), nullptr);
      const float* weight = near_.row((2 * variability) + 1, y, box_.x0, box_.width(), nullptr);
      for (Index i = 0; i < box_.width(); ++i)
        variability_.row(variability, y)[i] = kTiny + ((total[i] + (kPrior * usual)) / (weight[i] + kPrior));
    }
  }
}

void ErrorPredictors::move_to(Index date) {
  std::ranges::fill(today_.values(), 0);
  for (; next_date_ <= date; ++next_date_) {
    for (const BlockObservation& block_observation : block_observations_[next_date_].load()) {
      next_time_[block_observation.block] = block_observation.next_time;
      if (observations_->causal()) accumulate_variability(block_observation);
      if (next_date_ < date) last_time_[block_observation.block] = times_[next_date_];
    }
  }
  const Loaded<BlockObservation> block_observations = block_observations_[date].load();
  for (const BlockObservation& block_observation : block_observations) {
    today_.layer(0)[block_observation.block] = block_observation.cover;
    today_.layer(1)[block_observation.block] = block_observation.cover * block_observation.roughness;
  }
  for_lanes(box_.area(), [now = times_[date], last = last_time_.data(), next = next_time_.data(), water = water_.data(),
                          fresh = today_.layer(2).data(), weight = today_.layer(3).data(),
                          remote = remoteness_.values().data()](Index block) {
    const float since = now - last[block];
    const float until = next[block] - now;
    remote[block] = std::min(since, until);
    // As for a random walk that is tied down at both ends.
    fresh[block] = water[block] / (1 + std::min(2 * since * until / (since + until), kOldestAge));
    weight[block] = water[block];
  });
  if (observations_->causal()) smooth_variability();
  near_.apply(today_);
  wide_.apply(today_);
  compute_terms();
  for (const BlockObservation& block_observation : block_observations)
    last_time_[block_observation.block] = times_[date];
}

void ErrorPredictors::compute_terms() {
  const Index width = box_.width();
  parallel_rows(1, {box_.y0, box_.y1}, 4 * width, [&](Index /*layer*/, Index y) {
    thread_local std::vector<float> scratch;
    scratch.resize(2 * width);
    const auto close = [&](Index layer) { return near_.row(layer, y, box_.x0, width, nullptr); };
    const auto wide = [&](Index layer) { return wide_.row(layer, y, box_.x0, width, &scratch[layer * width]); };
    for_lanes(width, [area = box_.area(), term = terms_.row(0, y).data(), remote = remoteness_.row(0, y).data(),
                      own = today_.row(0, y).data(), near = close(0), near_rough = close(1), fresh = close(2),
                      water = close(3), far = wide(0), far_rough = wide(1),
                      variability = variability_.row(0, y).data()](Index i) {
      const float age = rough_log2((water[i] + kTiny) / (fresh[i] + kTiny));
      term[i] = -rough_log2(own[i] + 0.1F);
      term[area + i] = -rough_log2(near[i] + 0.01F);
      term[(2 * area) + i] = -rough_log2(far[i] + 0.002F);
      // Age matters most where the date itself says nothing.
      term[(kIsolatedAge * area) + i] = std::max(0.0F, age - 1) * 0.05F / (near[i] + far[i] + 0.05F);
      term[(kAge * area) + i] = age;
      term[(5 * area) + i] = rough_log2(variability[i]);
      term[(6 * area) + i] = rough_log2(variability[area + i]);
      term[(7 * area) + i] =
          rough_log2((near_rough[i] + far_rough[i] + (0.03F * variability[area + i])) / (near[i] + far[i] + 0.03F));
      remote[i] = far[i] > 1e-4F || remote[i] > kNever / 2 ? 0 : remote[i];
    });
  });
}

}  // namespace halocline
