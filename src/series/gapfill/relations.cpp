#include "series/gapfill/relations.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/random.h"
#include "series/gapfill/moments.h"

namespace halocline::series {
namespace {

constexpr Index kMaxRelationRows = 4096;
constexpr Index kMaxLevels = 12;
/// A correlation moves toward that of the finer level as if that rested on this many observations.
constexpr float kPrior = 12;

struct Member {
  const Track* track;
  Index lag;
};

/// One step from each of some even runs.
std::vector<Index> thinned(std::span<const Index> steps) {
  const Index run = ceil_div(std::ssize(steps), kMaxRelationRows);
  std::vector<Index> kept;
  for (Index first = 0; first + run <= std::ssize(steps) && run > 0; first += run)
    kept.push_back(steps[first + Random(0).below(run, first)]);
  return kept;
}

void describe_station(const Track& track, std::span<const Index> steps, Relations& relations) {
  if (steps.empty()) return;
  const auto values = steps | std::views::transform([&](Index step) { return track.value(step); });
  relations.lowest = std::ranges::min(values);
  relations.highest = std::ranges::max(values);
  if (relations.lowest == relations.highest) return;
  double squares = 0;
  double changes = 0;
  float last = values.front();
  for (const float value : values) {
    squares += std::pow(double{value} - relations.means.front(), 2);
    changes += std::abs(value - std::exchange(last, value));
  }
  relations.deviation = static_cast<float>(std::sqrt(squares / static_cast<double>(steps.size())));
  relations.roughness = static_cast<float>(changes / static_cast<double>(steps.size()));
}

/// Returns false, and adds nothing, if the station has too few bends of this reach.
bool add_level(std::span<const Member> members, std::span<const Index> rows, Index reach, float spacing,
               Relations& relations) {
  constexpr float kFewest = 5;
  const Index count = std::ssize(members);
  // Wide bends overlap, and a few of them tell as much as all.
  const Index stride =
      std::clamp<Index>(static_cast<Index>(static_cast<float>(reach) / spacing / 2), 1, 1 + (std::ssize(rows) / 400));
  const Index size = std::ssize(rows) / stride;
  const float max_uncertainty = max_uncertainty_at(reach);
  std::vector<float> bends(count * size);
  for (Index member = 0; member < count; ++member) {
    const auto [track, lag] = members[member];
    for (Index row = 0; row < size; ++row)
      bends[(member * size) + row] = compute_bend(*track, rows[row * stride] + lag, reach, max_uncertainty);
  }
  const auto moments = [&](Index one, Index other) {
    return Moments::of(std::span(bends).subspan(one * size, size), std::span(bends).subspan(other * size, size));
  };
  const float independent_share = std::min(1.0F, spacing * static_cast<float>(stride) / static_cast<float>(reach));
  if (moments(0, 0).count * independent_share < kFewest) return false;

  const bool first = relations.deviations.empty();
  const Index start = std::ssize(relations.correlations);
  relations.correlations.resize(start + (count * count));
  float* matrix = &relations.correlations[start];
  float own_deviation = 0;
  for (Index one = 0; one < count; ++one) {
    for (Index other = 0; other < one; ++other) {
      const Moments both = moments(one, other);
      const float weight = both.count * independent_share;
      const float finer = first ? 0 : matrix[((one - count) * count) + other];
      matrix[(one * count) + other] = matrix[(other * count) + one] =
          ((weight * both.correlation()) + (kPrior * finer)) / (weight + kPrior);
    }
    // A link's size is measured beside the station's, as their correlation is.
    const Moments beside = moments(0, one);
    if (one == 0) own_deviation = std::sqrt(beside.xx / beside.count);
    relations.deviations.push_back(
        beside.xx > 0 && beside.count >= kFewest ? own_deviation * std::sqrt(beside.yy / beside.xx) : 0);
    matrix[(one * count) + one] =
        1.03F + (2 * static_cast<float>(count) / ((beside.count * independent_share) + kPrior));
  }
  return true;
}

/// Makes up the levels below the finest that was measured.
void prepend_levels(Index missing, Relations& relations) {
  const Index count = relations.members();
  for (; missing > 0; --missing) {
    std::vector<float> finer(relations.deviations.begin(), relations.deviations.begin() + count);
    for (float& deviation : finer) deviation *= 0.75F;
    relations.deviations.insert(relations.deviations.begin(), finer.begin(), finer.end());
    const std::vector<float> same(relations.correlations.begin(), relations.correlations.begin() + (count * count));
    relations.correlations.insert(relations.correlations.begin(), same.begin(), same.end());
  }
}

}  // namespace

Relations Relations::measure(std::span<const Track> tracks, const Cycles& cycles, Index station,
                             std::vector<Link> links, std::span<const Index> steps) {
  Relations relations{.links = std::move(links), .cycle_weights = cycles.fit(tracks[station], steps)};
  const Track cycle = cycles.make_track(relations.cycle_weights);
  std::vector<Member> members = {{&tracks[station], 0}, {&cycle, 0}};
  for (const auto [channel, lag] : relations.links) members.push_back({&tracks[channel], lag});
  const std::vector<Index> rows = thinned(steps);
  for (const auto [track, lag] : members) {
    double sum = 0;
    for (const Index row : rows) sum += track->value(row + lag);
    relations.means.push_back(static_cast<float>(sum / static_cast<double>(std::max<std::size_t>(1, rows.size()))));
  }
  describe_station(tracks[station], steps, relations);

  std::vector<Index> spacings;
  for (std::size_t at = 1; at < rows.size(); ++at) spacings.push_back(rows[at] - rows[at - 1]);
  std::ranges::sort(spacings);
  Index too_fine = 0;
  for (Index level = 0, reach = 1; level < kMaxLevels && !spacings.empty(); ++level, reach *= 3) {
    if (add_level(members, rows, reach, static_cast<float>(spacings[spacings.size() / 2]), relations)) continue;
    if (!relations.deviations.empty()) break;
    ++too_fine;
  }
  if (!relations.deviations.empty()) prepend_levels(too_fine, relations);
  return relations;
}

Archive Relations::saved() const {
  Archive archive;
  std::vector<Index> pairs;
  for (const auto [channel, lag] : links) pairs.insert(pairs.end(), {channel, lag});
  archive.put("links", pairs);
  archive.put("cycles", cycle_weights);
  archive.put("means", means);
  archive.put("deviations", deviations);
  archive.put("correlations", correlations);
  archive.put("station", std::array{lowest, highest, deviation, roughness});
  return archive;
}

Relations Relations::load(const Archive& archive, Index channels) {
  const auto station = archive.get<float>("station");
  Archive::require(station.size() == 4, "station");
  Relations relations{{},
                      archive.get<float>("cycles"),
                      archive.get<float>("means"),
                      archive.get<float>("deviations"),
                      archive.get<float>("correlations"),
                      station[0],
                      station[1],
                      station[2],
                      station[3]};
  const auto pairs = archive.get<Index>("links");
  for (std::size_t at = 0; at + 1 < pairs.size(); at += 2) {
    Archive::require(pairs[at] >= 0 && pairs[at] < channels && std::ssize(relations.links) < kMaxLinks, "links");
    relations.links.push_back({pairs[at], pairs[at + 1]});
  }
  const Index count = relations.members();
  Archive::require(std::ssize(relations.cycle_weights) == Cycles::kTerms && std::ssize(relations.means) == count &&
                       std::ssize(relations.correlations) == relations.levels() * count * count,
                   "correlations");
  return relations;
}

}  // namespace halocline::series
