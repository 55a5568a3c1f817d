#include "series/input/cadence.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>

#include "core/quantities.h"
#include "core/text.h"
#include "io/table/table_dates.h"

namespace halocline::series {
namespace {

constexpr double kMonth = 30.436875 * kDay;

/// Loggers are set to round intervals, and their clocks jitter.
double rounded_interval(double seconds) {
  if (std::abs(seconds - kMonth) < 0.09 * kMonth) return kMonth;
  for (const double unit : {double{kDay}, 3600.0, 300.0, 60.0}) {
    const double round = unit * std::round(seconds / unit);
    if (std::abs(seconds - round) < 0.03 * std::min(seconds, 2 * unit)) return round;
  }
  return seconds;
}

Seconds moved(Seconds time, Index steps, double step) {
  if (step != kMonth) return time + std::llround(static_cast<double>(steps) * step);
  const Index day = floor_div(time, kDay);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  const std::chrono::year_month month = (date.year() / date.month()) + std::chrono::months(steps);
  const bool at_end = date == date.year() / date.month() / std::chrono::last;
  const std::chrono::day last = (month / std::chrono::last).day();
  const std::chrono::sys_days later(month / (at_end ? last : std::min(date.day(), last)));
  return time + ((later.time_since_epoch().count() - day) * kDay);
}

/// Of the values that are not NaN.
double plain_mean(std::span<const double> values) {
  // Summing departures keeps a constant exact.
  double base = std::nan("");
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    if (count++ == 0) base = value;
    sum += value - base;
  }
  return base + (sum / count);
}

/// In degrees from 0 to 360.
double mean_direction(std::span<const double> values) {
  constexpr double kRadians = std::numbers::pi / 180;
  std::vector<double> east;
  std::vector<double> north;
  for (const double value : values) {
    east.push_back(std::sin(value * kRadians));
    north.push_back(std::cos(value * kRadians));
  }
  return std::fmod(360 + (std::atan2(plain_mean(east), plain_mean(north)) / kRadians), 360);
}

}  // namespace

Cadence Cadence::of(const Series& series) {
  constexpr Index kSampled = 20000;
  std::vector<double> intervals;
  for (Index at = 1; at < series.size(); at += 1 + (series.size() / kSampled))
    intervals.push_back(static_cast<double>(series.times[at] - series.times[at - 1]));
  if (intervals.empty()) return {};
  std::ranges::sort(intervals);
  // The longest interval that is itself common, and of which nearly all others are multiples.
  for (const double share : {0.5, 0.25, 0.1}) {
    const double step =
        rounded_interval(intervals[static_cast<std::size_t>(share * static_cast<double>(intervals.size() - 1))]);
    const auto on_step = [&](double interval) {
      return std::abs((interval / step) - std::max(1.0, std::round(interval / step))) < 0.13;
    };
    if (static_cast<double>(std::ranges::count_if(intervals, on_step)) >= 0.9 * static_cast<double>(intervals.size()))
      return {step, true};
  }
  const double median = intervals[intervals.size() / 2];
  return {series.dated ? kDay : std::max({1.0, intervals[intervals.size() / 10] / 2, median / 32}), false};
}

Series with_absent_rows(const Series& series, Cadence cadence, Seconds first, Seconds last) {
  if (!cadence.regular) return series;
  Series whole{.station = series.station, .variable = series.variable, .dated = series.dated};
  const auto add = [&](Seconds time, double value) {
    whole.times.push_back(time);
    whole.values.push_back(value);
  };
  const auto steps_in = [&](Seconds span) {
    return static_cast<Index>((static_cast<double>(span) / cadence.seconds) + 0.25);
  };
  for (Index step = steps_in(series.times.front() - first); step > 0; --step)
    add(moved(series.times.front(), -step, cadence.seconds), std::nan(""));
  for (Index at = 0; at < series.size(); ++at) {
    const Seconds time = series.times[at];
    add(time, series.values[at]);
    const Index absent = at + 1 < series.size() ? steps_in(series.times[at + 1] - time) - 1 : steps_in(last - time);
    for (Index step = 1; step <= absent; ++step) add(moved(time, step, cadence.seconds), std::nan(""));
  }
  return whole;
}

std::vector<Index> get_days(const Series& series, const std::string& zone) {
  std::vector<Index> days(series.times.size());
  std::ranges::transform(series.times, days.begin(), [&](Seconds time) {
    if (!zone.empty() && !series.dated)
      time = std::llround(kDay * io::from_utc(static_cast<double>(time) / kDay, zone));
    return floor_div(time, kDay);
  });
  return days;
}

Index take_daily_means(std::span<const Index> days, double min_coverage, bool causal, Series& series) {
  Series daily{.station = series.station, .variable = series.variable, .dated = true};
  std::vector<double> counts;
  const auto compute_mean =
      find_quantity({.name = series.variable}).distribution == Distribution::circular ? mean_direction : plain_mean;
  for (Index first = 0, last = 0; first < series.size(); first = last) {
    while (last < series.size() && days[last] <= days[first]) ++last;
    const auto values = std::span(series.values).subspan(first, last - first);
    daily.times.push_back(days[first] * kDay);
    daily.values.push_back(compute_mean(values));
    counts.push_back(
        static_cast<double>(std::ranges::count_if(values, [](double value) { return !std::isnan(value); })));
  }
  // The sampling rate may change, so a day is measured against those around it. With few of those, it is a grab sample.
  constexpr Index kAround = 7;
  constexpr std::size_t kMinDays = 4;
  Index sparse = 0;
  std::vector<double> usual;
  for (Index day = 0; day < daily.size(); ++day) {
    if (counts[day] == 0) continue;
    usual.clear();
    for (Index other = std::max<Index>(0, day - (causal ? 2 * kAround : kAround));
         other < std::min(daily.size(), day + 1 + (causal ? 0 : kAround)); ++other) {
      if (counts[other] > 0 && std::abs(daily.times[other] - daily.times[day]) <= (causal ? 2 : 1) * kAround * kDay)
        usual.push_back(counts[other]);
    }
    std::ranges::sort(usual);
    if (usual.size() < kMinDays || counts[day] >= min_coverage * usual[3 * usual.size() / 4]) continue;
    daily.values[day] = std::nan("");
    ++sparse;
  }
  series = std::move(daily);
  return sparse;
}

}  // namespace halocline::series
