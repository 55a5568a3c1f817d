#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "decomposition/filters/smoother.h"
#include "decomposition/grid/observations.h"
#include "decomposition/grid/slabs.h"
#include "evaluate/intervals/intervals.h"

namespace halocline {

/// How hard a gap is to fill, by any method: how far it is from data, and how restless the sea is there. It is worked
/// out on small blocks of pixels, which is a sixteenth of the work.
class ErrorPredictors {
 public:
  static constexpr Index kBlock = 4;
  /// Each is a logarithm that rises with the difficulty.
  static constexpr Index kTerms = 8;
  /// The terms for the time to other observations: anywhere, and where the date has none nearby.
  static constexpr Index kAge = 4;
  static constexpr Index kIsolatedAge = 3;

  /// `observations` must outlive this. Collective.
  explicit ErrorPredictors(const Observations& observations);

  /// Dates ascend from call to call. Collective.
  void move_to(Index date);

  [[nodiscard]] GapKind kind(Index date) const { return kinds_[date]; }
  [[nodiscard]] Index get_block(Index pixel) const { return block_of_pixel_[pixel]; }
  [[nodiscard]] const Field<float>& terms() const { return terms_; }
  /// For each block, the time steps to its nearest observation, or 0 if the date has some nearby.
  [[nodiscard]] const Field<float>& remoteness() const { return remoteness_; }
  /// For each block, the fraction of it and its eight neighbours that is land. Collective.
  [[nodiscard]] std::vector<float> compute_land_fractions() const;
  /// The number of a block's water pixels that are not observed on this date.
  [[nodiscard]] float gaps(Index block) const {
    return std::max(0.0F, water_[block] - (today_.layer(0)[block] * kBlock * kBlock));
  }

 private:
  /// One block on a date when it was observed.
  struct BlockObservation {
    std::int32_t block;
    float cover;
    float mean;
    /// The mean departure of its pixels from that mean.
    float roughness;
    /// The size of the change since its last sighting; negative at the first.
    float change;
    float next_time;
  };

  [[nodiscard]] std::vector<BlockObservation> summarize_blocks(Index date) const;
  void link_block_observations();
  void classify_dates();
  void accumulate_variability(const BlockObservation& block_observation);
  void smooth_variability();
  void compute_terms();

  const Observations* observations_;
  Tiling blocks_;
  Box box_;
  std::vector<std::int32_t> block_of_pixel_;
  std::vector<float> water_;
  std::vector<float> times_;
  std::vector<GapKind> kinds_;
  std::vector<SpillableArray<BlockObservation>> block_observations_;
  Index next_date_ = 0;
  std::vector<float> last_time_;
  std::vector<float> next_time_;
  /// Totals and counts of each block's changes and roughness, and the local means that they give.
  Field<float> variability_sums_;
  Field<float> variability_;
  /// The date's cover, its roughness times that, how fresh each block's nearest other sighting is, and the water.
  Field<float> today_;
  Smoother near_;
  Smoother wide_;
  Field<float> terms_;
  Field<float> remoteness_;
};

}  // namespace halocline
