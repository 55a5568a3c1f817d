#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "series/input/panel.h"

namespace halocline::series {

/// The observed steps on both sides of a run of missing ones.
struct Gap {
  static constexpr Index kOpen = -1;
  /// An estimate within this reach is no extrapolation, however short the record.
  static constexpr float kNear = 8;

  Index before = kOpen;
  Index after = kOpen;

  /// `observed` is ascending.
  static Gap around(std::span<const Index> observed, Index step);

  [[nodiscard]] Index sides() const { return (before == kOpen ? 0 : 1) + (after == kOpen ? 0 : 1); }
  /// The weight of the earlier side in a linear interpolation.
  [[nodiscard]] float weight_before(Index step) const;
  /// How hard a step is to interpolate: the distance to the sides from the middle of a gap that is as hard.
  [[nodiscard]] float reach(Index step) const;
  bool operator==(const Gap&) const = default;
};

/// A series with its gaps interpolated, and its ends held. A step outside it counts as the nearest end.
class Track {
 public:
  Track() = default;
  explicit Track(std::span<const float> values);

  /// About how the variance of an interpolation grows with its reach.
  static float interpolation_uncertainty_at(float reach) { return std::sqrt(reach * std::sqrt(reach)); }

  [[nodiscard]] const std::vector<Index>& observed() const { return observed_; }
  [[nodiscard]] float value(Index step) const { return cells_[inside(step)].value; }
  /// 0 where it is observed, and huge outside it.
  [[nodiscard]] float interpolation_uncertainty(Index step) const {
    return step == inside(step) ? cells_[step].interpolation_uncertainty : kUnknown;
  }
  /// From `first` to `last`, both included.
  [[nodiscard]] float mean(Index first, Index last) const {
    first = inside(first);
    last = inside(last);
    return static_cast<float>(sums_[last + 1] - sums_[first]) / static_cast<float>(last + 1 - first);
  }

 private:
  static constexpr float kUnknown = 1e12F;
  struct Cell {
    float value = 0;
    float interpolation_uncertainty = kUnknown;
  };

  [[nodiscard]] Index inside(Index step) const { return std::clamp<Index>(step, 0, std::ssize(cells_) - 1); }

  std::vector<Index> observed_;
  std::vector<Cell> cells_;
  std::vector<double> sums_;
};

std::vector<Track> make_tracks(const Panel& panel);

}  // namespace halocline::series
