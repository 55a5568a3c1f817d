#include "core/calendar.h"

#include <array>
#include <cmath>
#include <map>
#include <regex>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace halocline {
namespace {

constexpr Index kSecondsPerDay = 86400;
constexpr CivilDate kFirstGregorianDate{1582, 10, 15};

/// Days from an origin of the calendar's own. The standard calendar is not handled here.
Index days_from_origin(Calendar calendar, const CivilDate& date) {
  if (calendar == Calendar::days_360) return (date.year * 360) + ((date.month - 1) * 30) + date.day;
  // Years that start in March put the leap day last.
  const Index year = date.year - (date.month < 3 ? 1 : 0);
  const Index days = (year * 365) + (((153 * ((date.month + 9) % 12)) + 2) / 5) + date.day;
  switch (calendar) {
    case Calendar::no_leap: return days;
    case Calendar::all_leap: return days + year;
    case Calendar::julian: return days + floor_div(year, 4) - 2;
    default: return days + floor_div(year, 4) - floor_div(year, 100) + floor_div(year, 400);
  }
}

}  // namespace

Calendar parse_calendar(std::string_view name) {
  using enum Calendar;
  static const std::map<std::string, Calendar> calendars = {
      {"", standard},       {"standard", standard}, {"gregorian", standard},
      {"utc", standard},    {"tai", standard},      {"proleptic_gregorian", proleptic_gregorian},
      {"none", standard},   {"julian", julian},     {"noleap", no_leap},
      {"365_day", no_leap}, {"all_leap", all_leap}, {"366_day", all_leap},
      {"360_day", days_360}};
  const auto found = calendars.find(lowercase(trimmed(name)));
  if (found == calendars.end()) fail("'{}' is not a CF calendar", name);
  return found->second;
}

std::string calendar_name(Calendar calendar) {
  constexpr std::array kNames = {"standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day"};
  return kNames.at(std::to_underlying(calendar));
}

Index day_number(Calendar calendar, const CivilDate& date) {
  const bool julian_part = calendar == Calendar::standard && date < kFirstGregorianDate;
  return days_from_origin(julian_part ? Calendar::julian : calendar, date) - days_from_origin(calendar, CivilDate{});
}

CivilDate civil_date(Calendar calendar, Index day) {
  const double year_length = static_cast<double>(day_number(calendar, {2370, 1, 1})) / 400;
  CivilDate date{.year = 1972 + static_cast<Index>(static_cast<double>(day) / year_length), .month = 1, .day = 1};
  while (day_number(calendar, date) > day) --date.year;
  while (day_number(calendar, {date.year + 1, 1, 1}) <= day) ++date.year;
  while (date.month < 12 && day_number(calendar, {date.year, date.month + 1, 1}) <= day) ++date.month;
  date.day += day - day_number(calendar, date);
  // October 1582 skips ten days.
  if (calendar == Calendar::standard && date.year == 1582 && date.month == 10 && date.day > 4) date.day += 10;
  return date;
}

double parse_time(Calendar calendar, std::string_view text) {
  static const std::regex pattern(R"((-?\d{1,4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?)"
                                  R"((?:[T ]+(\d\d?)(?::(\d\d?)(?::(\d\d?(?:\.\d*)?))?)?)?)"
                                  R"( *(?:Z|UTC|GMT)? *(?:([-+ ])(\d\d?):?(\d\d)?)?)",
                                  std::regex::icase);
  const std::string time(trimmed(text));
  std::smatch parts;
  if (time.size() > 64 || !std::regex_match(time, parts, pattern)) fail("'{}' is not a date like 2021-03-04", text);
  const auto number = [&](int part, double absent) { return parts[part].matched ? std::stod(parts[part]) : absent; };
  const CivilDate date{static_cast<Index>(number(1, 0)), static_cast<Index>(number(2, 1)),
                       static_cast<Index>(number(3, 1))};
  const Index day = day_number(calendar, date);
  if (civil_date(calendar, day) != date || number(4, 0) > 24 || number(5, 0) >= 60 || number(6, 0) >= 61) {
    fail("the date '{}' does not exist", text);
  }
  const double zone_hours = (parts[7] == "-" ? -1 : 1) * (number(8, 0) + (number(9, 0) / 60));
  const double seconds = ((number(4, 0) - zone_hours) * 3600) + (number(5, 0) * 60) + number(6, 0);
  return static_cast<double>(day) + (seconds / kSecondsPerDay);
}

std::string format_time(Calendar calendar, double days) {
  const Index seconds = std::llround(days * kSecondsPerDay);
  const Index day = floor_div(seconds, kSecondsPerDay);
  const Index clock = seconds - (day * kSecondsPerDay);
  const CivilDate date = civil_date(calendar, day);
  return std::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", date.year, date.month, date.day, clock / 3600,
                     clock / 60 % 60, clock % 60);
}

TimeUnits TimeUnits::parse(Calendar calendar, std::string_view text) {
  constexpr double kYear = 365.242198781;
  static const std::map<std::string, double> per_day = {
      {"day", 1},      {"d", 1},          {"hour", 24},           {"hr", 24},
      {"h", 24},       {"minute", 1440},  {"min", 1440},          {"second", 86400},
      {"sec", 86400},  {"s", 86400},      {"millisecond", 864e5}, {"ms", 864e5},
      {"msec", 864e5}, {"us", 864e8},     {"microsecond", 864e8}, {"nanosecond", 864e11},
      {"ns", 864e11},  {"week", 1.0 / 7}, {"month", 12 / kYear},  {"year", 1 / kYear}};
  const std::size_t since = lowercase(text).find(" since ");
  std::string unit = lowercase(trimmed(text.substr(0, since)));
  if (!per_day.contains(unit) && unit.ends_with('s')) unit.pop_back();
  if (since == std::string::npos || !per_day.contains(unit)) {
    fail("the time units '{}' are not like 'days since 1970-01-01'", text);
  }
  const bool whole_months = calendar == Calendar::days_360 && (unit == "month" || unit == "year");
  return {.units_per_day = per_day.at(unit) * (whole_months ? kYear / 360 : 1),
          .epoch = parse_time(calendar, text.substr(since + 7))};
}

}  // namespace halocline
