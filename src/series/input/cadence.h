#pragma once

#include <span>
#include <string>
#include <vector>

#include "series/input/record.h"

/// How often a series is sampled.
namespace halocline::series {

struct Cadence {
  static Cadence of(const Series& series);

  /// The usual time between rows; for an irregular series, a time that few are closer than. 0 for a single row.
  double seconds = 0;
  bool regular = false;
};

/// With empty rows where a regular series has none, from `first` to `last`.
Series with_absent_rows(const Series& series, Cadence cadence, Seconds first, Seconds last);

/// The day of each row, on the clocks of `zone`, or of UTC if it is empty.
std::vector<Index> get_days(const Series& series, const std::string& zone);

/// Replaces a series by its daily means. Returns the number of days that had values, and too few of them. Under
/// `causal`, only the days before tell how many readings a day should have.
Index take_daily_means(std::span<const Index> days, double min_coverage, bool causal, Series& series);

}  // namespace halocline::series
