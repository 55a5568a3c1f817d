#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "series/gapfill/relations.h"

namespace halocline::series {

/// What is known about one step in a gap.
struct GapRow {
  /// The first `kTerms` columns are departures from the interpolation, in the row's unit.
  enum Column : std::uint8_t {
    /// The linked series' own departures, weighted by kriging.
    kriged,
    /// The station's means over ever wider windows outside the gap, the last being its whole record.
    own_means,
    /// The same for the links, with the same weights.
    linked_means = own_means + 4,
    /// The plain mean of the gap's two sides.
    own_middle = linked_means + 4,
    linked_middle,
    /// The links' means around the step, less their values at it.
    linked_smoothing,
    log_reach,
    sides,
    weight_before,
    /// The share of the variance that kriging should explain.
    explained,
    /// The departure of the best link that is there.
    best_link,
    /// From the gap's earlier side to its later one.
    rise,
    /// The interpolation, between the station's lowest and highest values.
    level,
    log_roughness,
    year_sine,
    year_cosine,
    station,
    /// For the model to fill in: its linear estimate.
    linear,
    count,
  };
  static constexpr Index kTerms = log_reach;

  std::array<float, count> columns{};
  float interpolated = 0;
  /// About the error of that. 0 at a station that does not vary.
  float unit = 0;
};

/// Describes the gaps of one station. It reads none of the station's values inside a gap, so a gap may be made up.
class GapDescriber {
 public:
  GapDescriber(std::span<const Track> tracks, const Cycles& cycles, Index station, const Relations& relations);

  /// Links whose bit is set in `hidden` count as missing.
  [[nodiscard]] GapRow describe(Gap gap, Index step, std::uint32_t hidden = 0) const;

 private:
  [[nodiscard]] float roughness_beside(Gap gap) const;

  std::span<const Track> tracks_;
  const Cycles* cycles_;
  Index station_;
  const Relations* relations_;
  Track cycle_;
};

}  // namespace halocline::series
