#pragma once

#include <array>
#include <span>
#include <vector>

#include "series/gapfill/track.h"

/// Which other series tell most about a station.
namespace halocline::series {

/// A channel, some steps later.
struct Link {
  Index channel;
  Index lag = 0;
};

constexpr Index kMaxLinks = 20;

/// How far a step lies off the line between the steps `reach` before and after it. NaN unless all three are well known.
inline float compute_bend(const Track& track, Index step, Index reach, float max_uncertainty) {
  const float interpolation_uncertainty =
      track.interpolation_uncertainty(step) +
      (0.25F * (track.interpolation_uncertainty(step - reach) + track.interpolation_uncertainty(step + reach)));
  return interpolation_uncertainty < max_uncertainty
             ? track.value(step) - (0.5F * (track.value(step - reach) + track.value(step + reach)))
             : std::nanf("");
}
inline float max_uncertainty_at(Index reach) {
  return 0.24F * Track::interpolation_uncertainty_at(static_cast<float>(reach));
}

class LinkFinder {
 public:
  LinkFinder(const Panel& panel, std::span<const Track> tracks);

  /// Up to `neighbours` channels whose bends go best with the station's, the best of them also earlier or later, and
  /// the station itself a tide or a day away.
  [[nodiscard]] std::vector<Link> make_links(Index station, Index neighbours) const;

 private:
  [[nodiscard]] float likeness(Index station, Link link, Index scale) const;

  const Panel* panel_;
  std::span<const Track> tracks_;
  /// In steps: about the time between observations, and several times that.
  std::array<Index, 2> reaches_{};
  /// For each reach and channel.
  std::array<std::vector<std::vector<float>>, 2> bends_;
};

}  // namespace halocline::series
