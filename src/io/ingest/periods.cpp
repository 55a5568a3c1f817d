#include "io/ingest/periods.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "core/error.h"
#include "core/text.h"

namespace halocline::io {
namespace {

Index months_since_year_zero(const CivilDate& date) { return (date.year * 12) + date.month - 1; }

Index first_day_of_month(Calendar calendar, Index month) {
  const Index year = floor_div(month, 12);
  return day_number(calendar, {year, month - (year * 12) + 1, 1});
}

CivilDate parse_end(std::string_view text, bool is_last) {
  const std::vector<std::string> parts = split(text, "-");
  if (parts.size() > 3 || text.find_first_not_of("0123456789-") != std::string_view::npos || text.find('-') < 4 ||
      parts[0].size() != 4) {
    fail("'{}' is not a date like 2021-03-04; write a period as FIRST/LAST", text);
  }
  // Only the 360-day calendar has a 30 February.
  const Calendar calendar = text.ends_with("02-30") ? Calendar::days_360 : Calendar::all_leap;
  CivilDate date = civil_date(calendar, get_day(parse_time(calendar, text)));
  if (is_last && parts.size() < 2) date.month = 12;
  if (is_last && parts.size() < 3) date.day = 31;
  return date;
}

/// Numbers the periods of a regular series.
struct Cadence {
  std::function<Index(double)> get_number;
  std::function<double(Index)> get_time;
  /// How far a time may lie from that of its period, in days.
  std::function<double(Index)> slack;
  /// Whether the files say that this is their period.
  bool declared = false;
};

Cadence monthly(Calendar calendar, double first, double period_length) {
  const auto get_number = [=](double time) { return months_since_year_zero(civil_date(calendar, get_day(time))); };
  const auto start = [=](Index month) { return static_cast<double>(first_day_of_month(calendar, month)); };
  const double offset = first - start(get_number(first));
  const double before_end = start(get_number(first) + 1) - first;
  // Months are stamped at their start, their middle or their end.
  const auto get_time = [=](Index month) {
    if (before_end <= 1) return start(month + 1) - before_end;
    const bool centred = std::abs(offset - before_end) < 0.01;
    return centred ? (start(month) + start(month + 1)) / 2 : start(month) + offset;
  };
  const double slack = offset >= 13 && offset <= 16.5 ? 2 : 0.01;
  return {get_number, get_time, [=](Index) { return slack; }, period_length >= 27 && period_length <= 32.5};
}

Cadence eight_daily(Calendar calendar, double first, double period_length) {
  const Index in_year = calendar == Calendar::days_360 ? 45 : 46;
  const auto get_number = [=](double time) {
    const Index year = civil_date(calendar, get_day(time)).year;
    return (year * in_year) + ((get_day(time) - day_number(calendar, {year, 1, 1})) / 8);
  };
  const auto start = [=](Index number) {
    const Index year = floor_div(number, in_year);
    return static_cast<double>(day_number(calendar, {year, 1, 1}) + ((number - (year * in_year)) * 8));
  };
  const double offset = first - start(get_number(first));
  // The year's last period is short, so its middle comes sooner.
  const auto slack = [=](Index number) { return offset >= 2 && (number + 1) % in_year == 0 ? 2 : 0.01; };
  const auto get_time = [=](Index number) { return std::min(start(number) + offset, start(number + 1) - 0.5); };
  return {get_number, get_time, slack, std::round(period_length) == 8};
}

Cadence yearly(Calendar calendar, double first) {
  const CivilDate date = civil_date(calendar, get_day(first));
  const double clock = first - static_cast<double>(get_day(first));
  return {[=](double time) { return civil_date(calendar, get_day(time)).year; },
          [=](Index year) { return static_cast<double>(day_number(calendar, {year, date.month, date.day})) + clock; },
          [](Index) { return 1.01; }};
}

Cadence every(double step, double first, bool declared) {
  return {[=](double time) { return std::llround((time - first) / step); },
          [=](Index number) { return first + (static_cast<double>(number) * step); },
          [=](Index) { return std::min(1.0, step) / 1000; }, declared};
}

std::optional<std::vector<double>> completed(std::span<const double> times, const Cadence& cadence, Index most) {
  std::vector<double> all;
  Index neighbours = 0;
  Index next = cadence.get_number(times.front());
  if (cadence.get_number(times.back()) - next >= most) return std::nullopt;
  for (const double time : times) {
    const Index number = cadence.get_number(time);
    if (number < next || std::abs(time - cadence.get_time(number)) > cadence.slack(number)) return std::nullopt;
    if (number == next && !all.empty()) ++neighbours;
    for (; next < number; ++next) all.push_back(cadence.get_time(next));
    all.push_back(time);
    ++next;
  }
  // Any times fit a cadence that is fine enough, so a fair share of them must follow each other directly.
  if (!cadence.declared && 4 * neighbours < std::ssize(times) - 1) return std::nullopt;
  return all;
}

}  // namespace

Index get_day(double time) { return static_cast<Index>(std::floor(time + 1e-6)); }

Range period_around(Calendar calendar, Period period, double time) {
  const Index day = get_day(time);
  if (period == Period::day) return {day, day + 1};
  const CivilDate date = civil_date(calendar, day);
  const Range year{day_number(calendar, {date.year, 1, 1}), day_number(calendar, {date.year + 1, 1, 1})};
  if (period == Period::year) return year;
  if (period == Period::eight_days) {
    const Index first = day - ((day - year.first) % 8);
    return {first, std::min(first + 8, year.last)};
  }
  const bool season = period == Period::season;
  const Index month = months_since_year_zero(date) - (season ? date.month % 3 : 0);
  return {first_day_of_month(calendar, month), first_day_of_month(calendar, month + (season ? 3 : 1))};
}

DateSpan DateSpan::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view first = trimmed(text.substr(0, slash));
  const std::string_view last = slash == std::string_view::npos ? first : trimmed(text.substr(slash + 1));
  DateSpan span;
  if (!first.empty()) span.first = parse_end(first, false);
  if (!last.empty()) span.last = parse_end(last, true);
  if (span.last < span.first) fail("the period {} ends before it starts", text);
  return span;
}

bool DateSpan::contains(Calendar calendar, double time) const {
  const CivilDate date = civil_date(calendar, get_day(time));
  return first <= date && date <= last;
}

std::vector<double> with_missing_periods(Calendar calendar, std::span<const double> times, double period_length) {
  if (times.size() < 2) return {times.begin(), times.end()};
  double step = times[1] - times[0];
  for (std::size_t i = 2; i < times.size(); ++i) step = std::min(step, times[i] - times[i - 1]);
  step = std::max(1.0, std::round(step * 1440)) / 1440;
  const bool daily = std::round(period_length) == 1;
  // A stray date must not bring decades of empty ones, nor hourly images all the nights between them.
  const Index most = step < 1 ? std::ssize(times) * 5 / 4 + 2 : std::max<Index>(1000, 100 * std::ssize(times));
  const double first = times.front();
  for (const Cadence& cadence :
       {every(1, first, daily), eight_daily(calendar, first, period_length), monthly(calendar, first, period_length),
        yearly(calendar, first), every(step, first, false)}) {
    if (auto all = completed(times, cadence, most)) return *std::move(all);
  }
  return {times.begin(), times.end()};
}

}  // namespace halocline::io
