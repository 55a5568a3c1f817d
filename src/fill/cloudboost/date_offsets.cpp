#include "fill/cloudboost/date_offsets.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/parallel.h"

namespace halocline {
namespace {

constexpr Index kRegionSide = 56;
/// In observations that say "no change".
constexpr double kOffsetPriorCount = 30;
/// A date with this share of its water observed trusts its own level as much as that of the dates around it.
constexpr double kHalfWeightCover = 0.3;
/// In time steps. The long one carries the level through a blackout.
constexpr std::array kMemories = {16.0, 3.0};
constexpr double kNearbyLevelsPrior = 0.04;

/// A few clear pixels say little about a whole sea, so a cloudy date's level leans on those before and after it.
void shrink_offsets(const Observations& observations, std::span<const Index> counts, Index water_pixels,
                    std::span<float> levels) {
  const TimeAxis& time = observations.domain().time;
  const Index dates = time.size();
  const auto reliability = [&](Index date) {
    const auto count = static_cast<double>(counts[date]);
    return count / (count + (kHalfWeightCover * static_cast<double>(std::max<Index>(1, water_pixels))));
  };
  std::vector<double> borrowed(dates);
  for (const double steps : kMemories) {
    const double memory = steps * time.typical_step();
    std::vector<double> totals(dates);
    std::vector<double> weights(dates);
    for (const Index direction : {1, -1}) {
      if (direction < 0 && observations.causal()) break;
      double total = 0;
      double weight = 0;
      for (Index date = direction > 0 ? 1 : dates - 2; date >= 0 && date < dates; date += direction) {
        const Index other = date - direction;
        const double decay = std::exp(-std::abs(time.days[date] - time.days[other]) / memory);
        totals[date] += total = (total + (reliability(other) * levels[other])) * decay;
        weights[date] += weight = (weight + reliability(other)) * decay;
      }
    }
    for (Index date = 0; date < dates; ++date)
      borrowed[date] += (totals[date] - (borrowed[date] * weights[date])) / (weights[date] + kNearbyLevelsPrior);
  }
  for (Index date = 0; date < dates; ++date)
    levels[date] = static_cast<float>(std::lerp<double>(borrowed[date], levels[date], reliability(date)));
}

}  // namespace

DateOffsets::DateOffsets(const Domain& domain) : regions_(domain, kRegionSide) {}

void DateOffsets::fit(const Observations& observations, const std::function<Scene(Index)>& residuals, double size) {
  const Index dates = observations.dates();
  const Index slots = regions_.slots();
  // Whole numbers add up alike in any order.
  const double quantum = std::ldexp(1.0, (size > 0 ? std::ilogb(size) : 0) - 20);
  std::vector<Index> sums(2 * slots * dates);
  parallel_for(dates, [&](Index date) {
    std::vector<std::array<Index, 2>> own(slots);
    for (const auto [pixel, residual] : residuals(date)) {
      auto& [total, count] = own[regions_.get_slot(pixel)];
      total += static_cast<Index>(std::clamp(residual * (1 / quantum), -0x1p40, 0x1p40));
      ++count;
    }
    for (Index sum = 0; sum < 2 * slots; ++sum) sums[(sum * dates) + date] = own[sum / 2].at(sum % 2);
  });
  regions_.sum_over_tiles(sums);
  const std::vector<Index> water = regions_.water();
  offsets_.resize(dates * slots);
  parallel_for(slots, [&](Index slot) {
    const std::span<const Index> counts = std::span(sums).subspan(((2 * slot) + 1) * dates, dates);
    std::vector<float> levels(dates);
    for (Index date = 0; date < dates; ++date) {
      levels[date] = static_cast<float>(quantum * static_cast<double>(sums[(2 * slot * dates) + date]) /
                                        (static_cast<double>(counts[date]) + kOffsetPriorCount));
    }
    shrink_offsets(observations, counts, water[slot], levels);
    for (Index date = 0; date < dates; ++date) offsets_[(date * slots) + slot] = levels[date];
  });
}

}  // namespace halocline
