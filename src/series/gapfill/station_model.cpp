#include "series/gapfill/station_model.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/error.h"
#include "core/log.h"
#include "evaluate/scoring/table_tasks.h"
#include "learn/local_regressor.h"

namespace halocline::series {
namespace {

/// All that can be said is that the station is one of the network.
std::vector<Estimate> from_other_stations(const Panel& panel, std::span<const Track> tracks, Index station) {
  const Channel& channel = panel.channels[station];
  log_info("{} has no value, so it takes the mean of the other stations, and is flagged as extrapolated",
           channel.name());
  std::vector<float> all;
  for (const Channel& other : panel.channels | std::views::take(panel.targets))
    std::ranges::copy_if(other.values, std::back_inserter(all), [](float value) { return !std::isnan(value); });
  if (all.empty()) fail("no station that the model knows has a value in the tables");
  const float overall = Standardiser::of(all).deviation;
  const auto [lowest, highest] = std::ranges::minmax(all);
  std::vector<Estimate> estimates;
  std::vector<float> now;
  for (const Index step : channel.requested) {
    now.clear();
    for (const Track& track : tracks.first(panel.targets)) {
      if (!track.observed().empty()) now.push_back(track.value(step));
    }
    const auto [mean, deviation] = Standardiser::of(now);
    const float margin = 1.645F * std::hypot(deviation, overall);
    estimates.push_back(bounded({mean, mean - margin, mean + margin, true}, lowest, highest));
  }
  return estimates;
}

}  // namespace

Estimate bounded(Estimate estimate, float lowest, float highest) {
  const float spare = 0.1F * (highest - lowest);
  const float floor = lowest < 0 ? -HUGE_VALF : 0;
  const float value = std::clamp(estimate.value, std::max(floor, lowest - spare), highest + spare);
  return {value, std::clamp(estimate.lower + (value - estimate.value), floor, value),
          std::max(value, estimate.upper + std::min(0.0F, value - estimate.value)), estimate.extrapolated};
}

Estimates StationModel::fill(const mpi::Communicator& world, const Panel& panel) const {
  const std::vector<Track> tracks = make_tracks(panel);
  const Cycles cycles(panel);
  const auto needed = [&](Index station) {
    return panel.channels[station].chosen && !panel.channels[station].requested.empty();
  };
  const std::vector<std::vector<float>> packed = distributed_map(world, panel.targets, [&](Index station) {
    std::vector<float> numbers;
    if (!needed(station)) return numbers;
    for (const auto [value, lower, upper, extrapolated] : estimate(panel, tracks, cycles, station))
      numbers.insert(numbers.end(), {value, lower, upper, extrapolated ? 1.0F : 0.0F});
    return numbers;
  });
  Estimates estimates(panel.targets);
  for (Index station = 0; station < panel.targets; ++station) {
    for (const auto four : packed[station] | std::views::chunk(4))
      estimates[station].push_back({four[0], four[1], four[2], four[3] != 0});
    if (needed(station) && packed[station].empty()) estimates[station] = from_other_stations(panel, tracks, station);
  }
  return estimates;
}

}  // namespace halocline::series
