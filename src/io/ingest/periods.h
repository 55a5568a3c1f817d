#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "core/calendar.h"

/// Times are days since 1970 throughout.
namespace halocline::io {

/// Eight-day periods start again each 1 January. Seasons start in December, March, June and September.
enum class Period : std::uint8_t { day, eight_days, month, season, year };

/// The day that holds a time, forgiving the rounding of one that is meant to be midnight.
Index get_day(double time);

/// The days of the period that holds a time.
Range period_around(Calendar calendar, Period period, double time);

/// Whole days, with both ends included.
struct DateSpan {
  CivilDate first{.year = std::numeric_limits<Index>::min()};
  CivilDate last{.year = std::numeric_limits<Index>::max()};

  /// Reads `FIRST/LAST`. Each is a day, a month, a year or nothing, and one alone stands for both.
  static DateSpan parse(std::string_view text);
  [[nodiscard]] bool contains(Calendar calendar, double time) const;
};

/// Ascending times, with those added that a regular series lacks. An irregular one is returned as it is.
/// `period_length` is what the files say each time stands for, in days, or 0.
std::vector<double> with_missing_periods(Calendar calendar, std::span<const double> times, double period_length);

}  // namespace halocline::io
