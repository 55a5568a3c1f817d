#include "series/gapfill/synthetic_gaps.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/field.h"

namespace halocline::series {
namespace {

std::vector<Index> other_variables_at(const Panel& panel, Index station) {
  std::vector<Index> others;
  for (Index channel = panel.targets; channel < std::ssize(panel.channels); ++channel) {
    if (panel.channels[channel].station == panel.channels[station].station) others.push_back(channel);
  }
  return others;
}

}  // namespace

Gap GapShape::cut_at(std::span<const Index> observed, Index at) const {
  if (open_before) return {Gap::kOpen, observed[at]};
  const auto after =
      std::lower_bound(observed.begin() + std::min(at + 2, std::ssize(observed)), observed.end(), observed[at] + span);
  return {observed[at], open_after || after == observed.end() ? Gap::kOpen : *after};
}

GapShapes::GapShapes(const Panel& panel, std::span<const Track> tracks) {
  for (Index station = 0; station < panel.targets; ++station) {
    const std::vector<Index>& requested = panel.channels[station].requested;
    const std::vector<Index> others = other_variables_at(panel, station);
    for (auto first = requested.begin(), last = first; first != requested.end(); first = last) {
      const Gap gap = Gap::around(tracks[station].observed(), *first);
      last = gap.after == Gap::kOpen ? requested.end() : std::lower_bound(first, requested.end(), gap.after);
      if (gap.sides() == 0) continue;
      GapShape& shape = shapes_.emplace_back(
          (gap.after == Gap::kOpen ? last[-1] + 1 : gap.after) - (gap.before == Gap::kOpen ? *first - 1 : gap.before),
          gap.before == Gap::kOpen, gap.after == Gap::kOpen);
      for (const Index other : others) {
        if (std::isnan(panel.channels[other].values[first[(last - first) / 2]]))
          shape.also_missing.push_back(panel.channels[other].variable);
      }
    }
  }
}

GapShape GapShapes::real(Random random) const {
  if (shapes_.empty()) return {.span = std::llround(2 * std::pow(8, random.uniform(0)))};
  return shapes_[random.below(std::ssize(shapes_), 0)];
}

GapShape GapShapes::varied(Index longest, Random random) const {
  GapShape shape = real(random);
  const double kind = random.uniform(1);
  // Long gaps are few, and hold many of the values to fill.
  if (kind < 0.12) {
    for (Index draw = 0; draw < 20; ++draw)
      shape = std::ranges::max(shape, real(random.branch(draw)), {}, &GapShape::span);
  } else if (kind < 0.24) {
    shape.span = std::llround(2 * std::pow(static_cast<double>(longest) / 2, std::pow(random.uniform(2), 1.5)));
    shape.open_before = kind < 0.14;
    shape.open_after = kind > 0.19;
  }
  shape.span = std::clamp<Index>(shape.span, 2, longest);
  return shape;
}

Panel with_hidden_gaps(const Panel& panel, double share, Random random) {
  const std::vector<Track> tracks = make_tracks(panel);
  const GapShapes shapes(panel, tracks);
  Panel trial = panel;
  for (Index station = 0; station < panel.targets; ++station) {
    Channel& channel = trial.channels[station];
    channel.requested.clear();
    const std::vector<Index>& observed = tracks[station].observed();
    const std::vector<Index> others = other_variables_at(panel, station);
    const Index count = channel.chosen ? std::ssize(observed) : 0;
    const auto quota = static_cast<Index>(share * static_cast<double>(count));
    for (Index draw = 0; draw < 4 * count && std::ssize(channel.requested) < quota; ++draw) {
      const Random own = random.branch(station).branch(draw);
      const GapShape shape = shapes.real(own);
      const Index before = own.below(count, 1);
      // One long outage must not be the whole trial.
      const Index after =
          std::min(before + 2 + (quota / 4),
                   std::ranges::lower_bound(observed, observed[before] + shape.span) - observed.begin());
      const auto hidden = [&](Index step) { return std::isnan(channel.values[step]); };
      if (after >= count || std::any_of(&observed[before], &observed[after] + 1, hidden)) continue;
      for (Index at = before + 1; at < after; ++at) {
        channel.values[observed[at]] = kMissing;
        channel.requested.push_back(observed[at]);
      }
      for (const Index other : others) {
        Channel& beside = trial.channels[other];
        if (!std::ranges::contains(shape.also_missing, beside.variable) || after < before + 2) continue;
        std::fill(&beside.values[observed[before] + 1], &beside.values[observed[after]], kMissing);
      }
    }
    std::ranges::sort(channel.requested);
  }
  return trial;
}

Panel with_hidden_values(const Panel& panel, double share, Random random) {
  Panel trial = panel;
  for (Index station = 0; station < panel.targets; ++station) {
    Channel& channel = trial.channels[station];
    channel.requested.clear();
    for (const Index step : channel.observed() | std::views::drop(1)) {
      if (!channel.chosen || random.branch(station).uniform(step) >= share) continue;
      channel.values[step] = kMissing;
      channel.requested.push_back(step);
    }
  }
  return trial;
}

}  // namespace halocline::series
