#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/index.h"

namespace halocline {

/// The CF calendars. `standard` is Julian before 15 October 1582.
enum class Calendar : std::uint8_t { standard, proleptic_gregorian, julian, no_leap, all_leap, days_360 };

struct CivilDate {
  Index year = 1970;
  Index month = 1;
  Index day = 1;

  auto operator<=>(const CivilDate&) const = default;
};

/// An empty name means the standard calendar.
Calendar parse_calendar(std::string_view name);
std::string calendar_name(Calendar calendar);

/// Days since 1970-01-01 of the same calendar.
Index day_number(Calendar calendar, const CivilDate& date);
CivilDate civil_date(Calendar calendar, Index day);

/// Reads `2021-03-04`, with an optional clock time and zone, as days since 1970 in UTC.
double parse_time(Calendar calendar, std::string_view text);
/// As in `2021-03-04T12:00:00`.
std::string format_time(Calendar calendar, double days);

/// CF units of time, such as `hours since 1950-01-01`.
struct TimeUnits {
  double units_per_day = 1;
  double epoch = 0;

  static TimeUnits parse(Calendar calendar, std::string_view text);
  [[nodiscard]] double to_days(double value) const { return epoch + (value / units_per_day); }
  [[nodiscard]] double from_days(double days) const { return (days - epoch) * units_per_day; }
};

}  // namespace halocline
