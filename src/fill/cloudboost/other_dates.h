#pragma once

#include <array>
#include <span>
#include <vector>

#include "decomposition/grid/observations.h"

namespace halocline {

/// What the other dates say about each pixel: sums of its anomalies weighted by exp(-|time apart| / tau), and its last
/// and next observation. A pixel's sums change only when it is observed, so that is when they are updated. Those that
/// look ahead are worked out first, backward, and stored beside each observation.
class OtherDates {
 public:
  /// Tau is 16, 2 and 1/4 typical time steps.
  static constexpr Index kScales = 3;
  /// A total and a weight for each scale.
  static constexpr Index kSumLayers = 2 * kScales;
  /// The last anomaly, the next anomaly, and the time steps to each.
  static constexpr Index kNearestLayers = 4;
  static constexpr Index kBytesPerPixel = 3 * (kSumLayers + 2) * bytes_of<float>;

  /// `anomalies` must outlive this.
  explicit OtherDates(const Observations& anomalies);

  /// Writes the layers of `date` as the slab's `layer`-th. Dates ascend from call to call.
  void evaluate(Index date, Index layer, Field<float>& sums, Field<float>& nearest);

 private:
  /// One pixel's sums as of its nearest observation on one side, then that observation's anomaly and time.
  using Trace = std::array<float, kSumLayers + 2>;

  void absorb(Field<float>& traces, Index date, std::span<const Observation> part) const;
  void evaluate_row(Index date, Index layer, Index y, Field<float>& sums, Field<float>& nearest) const;

  const Observations* anomalies_;
  std::vector<float> times_;
  Field<float> past_;
  Field<float> future_;
  /// For each observation, the future trace that takes over once its date is reached.
  std::vector<SpillableArray<Trace>> successors_;
  Index next_date_ = 0;
};

}  // namespace halocline
