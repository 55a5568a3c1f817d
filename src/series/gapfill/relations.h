#pragma once

#include <span>
#include <vector>

#include "core/archive.h"
#include "series/cycles.h"
#include "series/gapfill/links.h"

namespace halocline::series {

/// How a station varies with its links, at reaches of 1, 3, 9 and more steps. Its members are the station itself, its
/// cycles, and then its links.
struct Relations {
  static constexpr Index kFixedMembers = 2;

  /// Learns only from the station's values at `steps`.
  static Relations measure(std::span<const Track> tracks, const Cycles& cycles, Index station, std::vector<Link> links,
                           std::span<const Index> steps);
  static Relations load(const Archive& archive, Index channels);
  [[nodiscard]] Archive saved() const;

  [[nodiscard]] Index members() const { return std::ssize(links) + kFixedMembers; }
  [[nodiscard]] Index levels() const { return std::ssize(deviations) / members(); }

  std::vector<Link> links;
  std::vector<float> cycle_weights;
  /// Of each member, while the station is observed.
  std::vector<float> means;
  /// Of the bends, for each level and member.
  std::vector<float> deviations;
  /// For each level, a matrix. Its diagonal is above 1, the more so the fewer observations it rests on.
  std::vector<float> correlations;
  /// Of the station's values.
  float lowest = 0;
  float highest = 0;
  float deviation = 0;
  /// The mean change from one observation to the next.
  float roughness = 0;
};

}  // namespace halocline::series
