#include "series/gapfill/links.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/parallel.h"
#include "series/gapfill/moments.h"

namespace halocline::series {
namespace {

struct Candidate {
  Link link;
  float score;
};

/// Moves the best candidates into `links`.
void take_best(std::vector<Candidate> candidates, Index count, float least, std::vector<Link>& links) {
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
  for (const Candidate& candidate : candidates | std::views::take(count)) {
    if (candidate.score > least) links.push_back(candidate.link);
  }
}

/// In steps, at the median station.
Index typical_spacing(std::span<const Track> tracks) {
  std::vector<Index> spacings;
  for (const Track& track : tracks) {
    const std::vector<Index>& observed = track.observed();
    for (std::size_t at = 1; at < observed.size(); at += 1 + (observed.size() / 200))
      spacings.push_back(observed[at] - observed[at - 1]);
  }
  if (spacings.empty()) return 1;
  std::ranges::sort(spacings);
  return spacings[spacings.size() / 2];
}

}  // namespace

LinkFinder::LinkFinder(const Panel& panel, std::span<const Track> tracks) : panel_(&panel), tracks_(tracks) {
  const Index spacing = typical_spacing(tracks.first(panel.targets));
  reaches_ = {2 * spacing, 12 * spacing};
  for (std::size_t scale = 0; scale < reaches_.size(); ++scale) {
    bends_[scale].resize(tracks.size());
    const float max_uncertainty = max_uncertainty_at(reaches_[scale]);
    parallel_for(std::ssize(tracks), [&](Index channel) {
      std::vector<float>& bends = bends_[scale][channel];
      bends.resize(panel.steps);
      for (Index step = 0; step < panel.steps; ++step)
        bends[step] = compute_bend(tracks[channel], step, reaches_[scale], max_uncertainty);
    });
  }
}

float LinkFinder::likeness(Index station, Link link, Index scale) const {
  if (std::abs(link.lag) >= panel_->steps) return 0;
  const Moments moments = Moments::of(std::span(bends_[scale][station]).subspan(std::max<Index>(0, -link.lag)),
                                      std::span(bends_[scale][link.channel]).subspan(std::max<Index>(0, link.lag)));
  const float independent = moments.count / static_cast<float>(reaches_[scale]);
  const float overlap = std::min(1.0F, moments.count / static_cast<float>(tracks_[station].observed().size() + 1));
  return moments.correlation() * independent / (independent + 5) * std::sqrt(std::sqrt(overlap));
}

std::vector<Link> LinkFinder::make_links(Index station, Index neighbours) const {
  constexpr Index kLagged = 2;
  std::vector<Link> links;
  std::vector<Candidate> candidates;
  for (Index channel = 0; channel < std::ssize(tracks_); ++channel) {
    if (channel == station) continue;
    candidates.push_back({{channel}, std::hypot(likeness(station, {channel}, 0), likeness(station, {channel}, 1))});
  }
  take_best(candidates, neighbours, 0.08F, links);

  // Water and weather take time to travel.
  const Index day = std::llround(kDay / panel_->step);
  const Index furthest = std::clamp<Index>(day / 4, 3, 24);
  candidates.clear();
  for (const Link& link : links) {
    const float at_once = std::abs(likeness(station, link, 0));
    Candidate best{link, 0};
    for (Index lag = -furthest; lag <= furthest; ++lag) {
      const float score = lag == 0 ? 0 : std::abs(likeness(station, {link.channel, lag}, 0)) - (0.3F * at_once);
      if (score > best.score) best = {{link.channel, lag}, score};
    }
    candidates.push_back(best);
  }
  take_best(candidates, kLagged, 0.1F, links);

  // The tides come round in 12.4 and 24.8 hours, and again with the sun in 14.8 days.
  for (const auto& [from, to] : {std::pair{0.45, 1.1}, {13.0, 15.5}}) {
    const Index last = std::llround(to * kDay / panel_->step);
    candidates.clear();
    for (Index lag = std::max(2 * reaches_[0], Index{std::llround(from * kDay / panel_->step)}); lag <= last;
         lag += 1 + (day / 100))
      candidates.push_back({{station, lag}, likeness(station, {station, lag}, 0)});
    const std::size_t before = links.size();
    take_best(candidates, 1, 0.15F, links);
    if (links.size() > before) links.push_back({station, -links.back().lag});
  }
  return links;
}

}  // namespace halocline::series
