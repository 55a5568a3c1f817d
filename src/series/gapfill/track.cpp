#include "series/gapfill/track.h"

#include <array>

#include "core/parallel.h"

namespace halocline::series {

Gap Gap::around(std::span<const Index> observed, Index step) {
  const auto next = std::ranges::upper_bound(observed, step);
  return {next == observed.begin() ? kOpen : next[-1], next == observed.end() ? kOpen : *next};
}

float Gap::weight_before(Index step) const {
  if (sides() < 2) return before == kOpen ? 0 : 1;
  return static_cast<float>(after - step) / static_cast<float>(after - before);
}

float Gap::reach(Index step) const {
  if (sides() == 2) return 2 * weight_before(step) * static_cast<float>(step - before);
  return sides() == 0 ? 1e9F : 2 * static_cast<float>(before == kOpen ? after - step : step - before);
}

Track::Track(std::span<const float> values) : cells_(values.size()), sums_(values.size() + 1) {
  const Index steps = std::ssize(values);
  observed_.reserve(steps);
  for (Index first = 0, last = 0; first < steps; first = last + 1) {
    last = first;
    while (last < steps && std::isnan(values[last])) ++last;
    const Gap gap{first - 1, last == steps ? Gap::kOpen : last};
    for (Index step = first; step < last && gap.sides() > 0; ++step) {
      const float after = values[gap.after == Gap::kOpen ? gap.before : gap.after];
      const float before = gap.before == Gap::kOpen ? after : values[gap.before];
      cells_[step] = {after + (gap.weight_before(step) * (before - after)),
                      interpolation_uncertainty_at(gap.reach(step))};
    }
    if (last == steps) break;
    cells_[last] = {values[last], 0};
    observed_.push_back(last);
  }
  for (Index step = 0; step < steps; ++step) sums_[step + 1] = sums_[step] + cells_[step].value;
}

std::vector<Track> make_tracks(const Panel& panel) {
  std::vector<Track> tracks(panel.channels.size());
  parallel_for(std::ssize(tracks), [&](Index at) { tracks[at] = Track(panel.channels[at].values); });
  return tracks;
}

}  // namespace halocline::series
