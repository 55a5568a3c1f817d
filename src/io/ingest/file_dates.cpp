#include "io/ingest/file_dates.h"

#include <cctype>
#include <cmath>
#include <string>

#include "core/error.h"
#include "core/text.h"
#include "io/ingest/periods.h"

namespace halocline::io {
namespace {

/// Reads dates from the front of a text, by patterns in which Y, M, D, J (day of the year), h, m and s are digits and
/// `-` is any one separator.
class DateScanner {
 public:
  DateScanner(Calendar calendar, std::string_view text) : calendar_(calendar), text_(text) {}

  /// Moves on only if the whole pattern fits, and no digit follows. A pattern without a year takes the last one read.
  std::optional<double> read(std::string_view pattern, bool digit_may_follow = false) {
    if (text_.size() < pattern.size()) return std::nullopt;
    if (!digit_may_follow && text_.size() > pattern.size() && is_digit(text_[pattern.size()])) return std::nullopt;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] == '-' ? !std::string_view("-_.:T ").contains(text_[i]) : !is_digit(text_[i])) return std::nullopt;
    }
    const auto field = [&](char letter, Index absent) {
      const std::size_t first = pattern.find(letter);
      if (first == std::string_view::npos) return absent;
      return static_cast<Index>(parse_number(text_.substr(first, pattern.rfind(letter) + 1 - first)).value_or(0));
    };
    const CivilDate date{field('Y', year_), field('M', 1), field('D', 1)};
    if (date.year < 1850 || date.year > 2100 || date.month < 1 || date.month > 12) return std::nullopt;
    const Index day = day_number(calendar_, date) + field('J', 1) - 1;
    const CivilDate found = civil_date(calendar_, day);
    if (pattern.contains('J') ? found.year != date.year : found != date) return std::nullopt;
    if (field('h', 0) > 23 || field('m', 0) > 59 || field('s', 0) > 60) return std::nullopt;
    const Index seconds = (field('h', 0) * 3600) + (field('m', 0) * 60) + field('s', 0);
    year_ = date.year;
    text_.remove_prefix(pattern.size());
    return static_cast<double>(day) + (static_cast<double>(seconds) / 86400);
  }

  std::optional<double> read_any(std::initializer_list<std::string_view> patterns) {
    for (const std::string_view pattern : patterns) {
      if (const auto time = read(pattern)) return time;
    }
    return std::nullopt;
  }

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

 private:
  Calendar calendar_;
  std::string_view text_;
  Index year_ = 0;
};

Coverage from_first_to_last(double first, std::optional<double> last) {
  return {first, last && *last >= first && *last - first <= 366 ? *last - first + 1 : 0};
}

std::optional<Coverage> day_at(Calendar calendar, std::string_view text, bool after_letter) {
  // NASA's older names run two days of the year together, after the sensor's letter.
  if (DateScanner pair(calendar, text); after_letter) {
    const std::optional<double> first = pair.read("YYYYJJJ", true);
    const Coverage coverage = from_first_to_last(first.value_or(0), pair.read("YYYYJJJ"));
    if (first && coverage.length > 0) return coverage;
  }
  DateScanner scanner(calendar, text);
  if (const auto time = scanner.read_any({"YYYYMMDDhhmmss", "YYYYJJJhhmmss", "YYYYMMDDhhmm", "YYYYMMDDhh",
                                          "YYYYMMDD-hhmmss", "YYYY-MM-DD-hh-mm-ss", "YYYY-MM-DD-hhmmss"})) {
    return Coverage{*time};
  }
  if (text.size() > 8 && text[8] == 'T') {
    if (const auto time = scanner.read_any({"YYYYMMDD-hhmm", "YYYYMMDD-hh"})) return Coverage{*time};
  }
  if (const auto first = scanner.read("YYYY-MMDD")) return from_first_to_last(*first, scanner.read("-MMDD"));
  const auto first = scanner.read_any({"YYYYMMDD", "YYYY-MM-DD", "YYYYJJJ", "YYYY-JJJ"});
  if (!first) return std::nullopt;
  return from_first_to_last(*first, scanner.read_any({"-YYYYMMDD", "-YYYY-MM-DD", "-YYYYJJJ"}));
}

std::optional<Coverage> month_at(Calendar calendar, std::string_view text, bool /*after_letter*/) {
  // What follows the month here is a day that does not exist.
  if (text.size() > 9 && text[4] == text[7] && DateScanner::is_digit(text[8]) && DateScanner::is_digit(text[9]))
    return std::nullopt;
  const auto first = DateScanner(calendar, text).read_any({"YYYY-MM", "YYYYMM"});
  if (!first) return std::nullopt;
  return Coverage{*first, static_cast<double>(period_around(calendar, Period::month, *first).size())};
}

std::optional<double> time_in(Calendar calendar, const Attributes& globals,
                              std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const std::string text = globals.text(name);
    if (text.empty()) continue;
    try {
      return std::floor((parse_time(calendar, text) * 86400) + 1e-4) / 86400;
    } catch (const Error&) {
      if (const auto compact = day_at(calendar, text, false)) return compact->start;
    }
  }
  return std::nullopt;
}

std::optional<Coverage> coverage_in_attributes(Calendar calendar, const Attributes& globals) {
  const auto start = time_in(calendar, globals,
                             {"time_coverage_start", "isodate", "observation_start_time", "start_time", "start_date"});
  if (!start) return std::nullopt;
  const double length =
      time_in(calendar, globals, {"time_coverage_end", "observation_end_time", "stop_time", "stop_date"})
          .value_or(*start) -
      *start;
  // A data day is bounded by orbits, so it may start before midnight or end after it.
  if (length >= 2) return Coverage{std::round(*start - 0.1), length};
  if (length >= 0.75 || globals.text("processing_level").starts_with("L3"))
    return Coverage{std::floor(*start + (length / 2)), length > 0 ? 1.0 : 0.0};
  return Coverage{*start};
}

}  // namespace

std::optional<Coverage> coverage_in_name(Calendar calendar, std::string_view name) {
  for (const auto read : {day_at, month_at}) {
    for (std::size_t i = 0; i < name.size(); ++i) {
      const char before = i == 0 ? ' ' : name[i - 1];
      if (!DateScanner::is_digit(name[i]) || DateScanner::is_digit(before)) continue;
      std::optional<Coverage> found = read(calendar, name.substr(i), before >= 'A' && before <= 'Z');
      if (!found) continue;
      if (name.contains("L3m.DAY") || name.contains("L3m_DAY")) found->length = 1;
      return found;
    }
  }
  return std::nullopt;
}

std::optional<Coverage> coverage_of_file(Calendar calendar, std::string_view name, const Attributes& globals) {
  const std::optional<Coverage> named = coverage_in_name(calendar, name);
  if (named && name.contains(".L3m")) return named;
  if (const std::string original = globals.text("product_name"); original.contains(".L3m")) {
    if (const auto found = named ? named : coverage_in_name(calendar, original)) return found;
  }
  const std::optional<Coverage> declared = coverage_in_attributes(calendar, globals);
  return declared ? declared : named;
}

}  // namespace halocline::io
