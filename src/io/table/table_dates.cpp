#include "io/table/table_dates.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <cmath>
#include <map>
#include <stdexcept>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace halocline::io {
namespace {

/// A number and how many digits it had. A month's name has none.
struct Part {
  Index value = -1;
  Index digits = 0;
};

struct Scanner {
  std::string_view rest;

  void skip(std::string_view letters) { rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(letters))); }
  bool take(char letter) {
    if (!rest.starts_with(letter)) return false;
    rest.remove_prefix(1);
    return true;
  }
  Part number(Index max_digits) {
    Part part{0, 0};
    for (; part.digits < max_digits && !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; ++part.digits) {
      part.value = (10 * part.value) + (rest[0] - '0');
      rest.remove_prefix(1);
    }
    return part.digits > 0 ? part : Part{};
  }
  std::string word() {
    const auto letter = [](unsigned char one) { return std::isalpha(one) != 0; };
    const std::string_view letters(rest.begin(), std::ranges::find_if_not(rest, letter));
    rest.remove_prefix(letters.size());
    return lowercase(letters);
  }
  Part date_part() {
    constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                          "may",       "june",     "july",     "august",
                                                          "september", "october",  "november", "december"};
    skip("-/., ");
    if (const Part part = number(8); part.digits > 0) return part;
    const std::string name = word();
    const auto* month = std::ranges::find_if(kMonths, [&](std::string_view full) { return full.starts_with(name); });
    return name.size() < 3 || month == kMonths.end() ? Part{} : Part{1 + (month - kMonths.begin()), 0};
  }
};

bool read_date(Scanner& text, WrittenTime& time) {
  Part first = text.date_part();
  if (first.digits == 8) {
    time = {.year = first.value / 10000, .month = first.value / 100 % 100, .day = first.value % 100};
    return true;
  }
  const bool dotted = text.rest.starts_with('.');
  Part second = text.date_part();
  const Part third = text.date_part();
  if (std::min({first.value, second.value, third.value}) < 0 || third.digits == 0) return false;
  if (first.digits == 4) {
    time = {.year = first.value, .month = second.value, .day = third.value};
    return third.digits <= 2;
  }
  time.either_order = first.digits > 0 && second.digits > 0 && !dotted;
  if (first.digits > 0 && !time.either_order) std::swap(first, second);
  time.month = first.value;
  time.day = second.value;
  time.year = third.value + (third.digits == 4 ? 0 : third.value < 60 ? 2000 : 1900);
  return third.digits == 2 || third.digits == 4;
}

bool read_clock(Scanner& text, WrittenTime& time) {
  text.skip("Tt ,_");
  Part hour = text.number(2);
  if (hour.digits == 0) return true;
  text.take(':');
  const Index minute = std::max<Index>(0, text.number(2).value);
  text.take(':');
  auto second = static_cast<double>(std::max<Index>(0, text.number(2).value));
  if (text.take('.')) {
    const Part fraction = text.number(12);
    second += static_cast<double>(fraction.value) / std::pow(10.0, fraction.digits);
  }
  text.skip(" ");
  Scanner ahead = text;
  if (const std::string half = ahead.word(); half == "am" || half == "pm") {
    if (hour.value > 12) return false;
    hour.value = (hour.value % 12) + (half == "pm" ? 12 : 0);
    text = ahead;
  }
  time.clock = static_cast<double>((3600 * hour.value) + (60 * minute)) + second;
  return hour.value <= 24 && minute < 60 && second < 61;
}

/// Hours ahead of UTC, for `-05:00`, `+0530`, `UTC-5`, `Z` or `EST`.
std::optional<double> zone_offset(std::string_view zone) {
  if (zone == "Z") return 0;
  static const std::map<std::string, double> named = {
      {"z", 0},     {"utc", 0},   {"gmt", 0},  {"est", -5}, {"edt", -4}, {"cst", -6},
      {"cdt", -5},  {"mst", -7},  {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"akst", -9},
      {"akdt", -8}, {"hst", -10}, {"ast", -4}, {"cet", 1},  {"cest", 2}};
  Scanner text{trimmed(zone)};
  const std::string name = text.word();
  if (text.rest.empty()) return named.contains(name) ? std::optional(named.at(name)) : std::nullopt;
  const bool behind = text.take('-');
  if ((!name.empty() && name != "utc" && name != "gmt") || (!behind && !text.take('+'))) return std::nullopt;
  const Index hours = text.number(2).value;
  text.take(':');
  const Index minutes = std::max<Index>(0, text.number(2).value);
  if (hours < 0 || hours > 14 || minutes > 59 || !text.rest.empty()) return std::nullopt;
  return (behind ? -1 : 1) * static_cast<double>((60 * hours) + minutes) / 60;
}

std::chrono::seconds seconds_in(double days) { return std::chrono::seconds(std::llround(days * 86400)); }

std::chrono::sys_info get_earlier(const std::chrono::sys_info& info) { return info; }
std::chrono::sys_info get_earlier(const std::chrono::local_info& info) { return info.first; }

/// Hours ahead of UTC. The zones' database is slow, and the next row is likely to lie in the same season.
template <class Time>
double offset_at(Time time, const std::string& zone) try {
  using std::chrono::sys_seconds;
  thread_local struct {
    std::string zone;
    sys_seconds from;
    sys_seconds until;
    double hours = 0;
  } known;
  const sys_seconds roughly(time.time_since_epoch());
  constexpr std::chrono::days kDay(1);
  if (zone == known.zone && known.from < roughly - kDay && roughly + kDay < known.until) return known.hours;
  if (const std::optional<double> fixed = zone_offset(zone)) {
    known = {zone, sys_seconds::min(), sys_seconds::max(), *fixed};
  } else {
    const std::chrono::sys_info info = get_earlier(std::chrono::locate_zone(zone)->get_info(time));
    known = {zone, info.begin, info.end, static_cast<double>(info.offset.count()) / 3600};
  }
  return known.hours;
} catch (const std::runtime_error&) {
  fail("'{}' is not a time zone like -05:00, EST or America/New_York", zone);
}

}  // namespace

std::optional<WrittenTime> WrittenTime::parse(std::string_view text) {
  Scanner scanner{text};
  WrittenTime time;
  if (!read_date(scanner, time) || !read_clock(scanner, time)) return std::nullopt;
  if (trimmed(scanner.rest).empty()) return time;
  time.offset = zone_offset(scanner.rest);
  return time.offset ? std::optional(time) : std::nullopt;
}

DateOrder WrittenTime::order_shown() const {
  if (!either_order || (month > 12) == (day > 12)) return DateOrder::unknown;
  return month > 12 ? DateOrder::day_first : DateOrder::month_first;
}

std::optional<double> WrittenTime::days(DateOrder order) const {
  const bool swapped = either_order && order == DateOrder::day_first;
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(static_cast<unsigned>(swapped ? day : month)),
                                         std::chrono::day(static_cast<unsigned>(swapped ? month : day)));
  if (std::max(month, day) > 31 || !date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) + (clock.value_or(0) / 86400);
}

double to_utc(double days, const std::string& zone) {
  return days - (offset_at(std::chrono::local_seconds(seconds_in(days)), zone) / 24);
}

double from_utc(double days, const std::string& zone) {
  return days + (offset_at(std::chrono::sys_seconds(seconds_in(days)), zone) / 24);
}

}  // namespace halocline::io
