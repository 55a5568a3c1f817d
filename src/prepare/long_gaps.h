#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "decomposition/grid/observations.h"
#include "prepare/outliers.h"

namespace halocline {

/// Finds the cells in a pixel's runs of missing dates that are longer than a limit. Any sensor ends a run. For causal
/// observations a run's length is that up to the date.
class LongGaps {
 public:
  /// `observations` must outlive this.
  LongGaps(const Observations& observations, double max_gap_days);

  /// 1 for each pixel of the tile whose run on `date` is too long. Dates ascend from call to call.
  std::span<const std::uint8_t> advance_to(Index date);

 private:
  /// Between two dates with observations. -1 and the date count stand for the ends of the record.
  [[nodiscard]] bool is_too_long(Index previous_date, Index next_date) const;

  const Observations* observations_;
  double max_gap_days_;
  /// The record's, with one step added at each end.
  std::vector<double> days_;
  /// For each date, the observed pixels whose next run is too long.
  CellList run_starts_;
  std::vector<Index> last_dates_;
  std::vector<std::uint8_t> in_long_run_;
  Index next_date_ = 0;
};

}  // namespace halocline
