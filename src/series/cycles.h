#pragma once

#include <array>
#include <span>
#include <vector>

#include "series/gapfill/track.h"

namespace halocline::series {

/// The harmonics of the year and of the day, at each step of a panel.
class Cycles {
 public:
  /// The constant, then two harmonics of the year and two of the day.
  static constexpr Index kTerms = 9;

  explicit Cycles(const Panel& panel);

  /// The weights that fit a track at these steps. A cycle that they do not cover, and more, gets none.
  [[nodiscard]] std::vector<float> fit(const Track& track, std::span<const Index> steps) const;
  [[nodiscard]] Track make_track(std::span<const float> weights) const;

  /// The sine and cosine of the time of year, and of the time of day.
  [[nodiscard]] std::span<const float, 4> phases(Index step) const { return phases_[step]; }

 private:
  [[nodiscard]] std::array<float, kTerms> terms(Index step) const;

  double step_days_;
  std::vector<std::array<float, 4>> phases_;
};

}  // namespace halocline::series
