#include "report/plot/scale.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace halocline::report {
namespace {

/// The least of 1, 2, 5, 10, 20 and so on that is not below `least`.
double round_step(double least) {
  const double decade = std::pow(10, std::floor(std::log10(least)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * decade >= least) return multiple * decade;
  }
  return 10 * decade;
}

Index ceiling(double value) { return static_cast<Index>(std::ceil(value - 1e-9)); }
Index compute_floor(double value) { return static_cast<Index>(std::floor(value + 1e-9)); }

}  // namespace

bool Axis::can_show(double value) const {
  return std::isfinite(value) && (spacing != Spacing::logarithmic || value > 0);
}

Scale::Scale(Axis axis, std::span<const double> values, double margin) : axis_(std::move(axis)) {
  double low = kNone;
  double high = kNone;
  for (const double value : values) {
    if (!axis_.can_show(value)) continue;
    low = std::fmin(low, warped(value));
    high = std::fmax(high, warped(value));
  }
  if (std::isnan(low)) low = high = 0;
  const double spare = margin * (high - low);
  low = axis_.can_show(axis_.lowest) ? warped(axis_.lowest) : low - spare;
  high = axis_.can_show(axis_.highest) ? warped(axis_.highest) : high + spare;
  if (high - low <= 1e-9 * std::abs(low)) {
    const double room = axis_.spacing == Spacing::linear && low != 0 ? std::abs(low) / 10 : 1;
    high = low + room;
    if (low != 0) low -= room;
  }
  start_ = low;
  length_ = high - low;
}

double Scale::warped(double value) const { return axis_.spacing == Spacing::logarithmic ? std::log10(value) : value; }

double Scale::value_at(double fraction) const {
  const double position = start_ + (fraction * length_);
  return axis_.spacing == Spacing::logarithmic ? std::pow(10, position) : position;
}

std::vector<Tick> Scale::ticks(int most) const {
  if (axis_.spacing == Spacing::dates) return date_ticks(most);
  return axis_.spacing == Spacing::logarithmic && length_ > 0.8 ? decade_ticks(most) : even_ticks(most);
}

std::vector<Tick> Scale::even_ticks(int most) const {
  const double step = round_step((value_at(1) - value_at(0)) / most);
  std::vector<Tick> ticks;
  if (!std::isnormal(step)) return ticks;
  for (Index count = ceiling(value_at(0) / step); count <= compute_floor(value_at(1) / step); ++count) {
    const double value = static_cast<double>(count) * step;
    if (axis_.can_show(value)) ticks.push_back({fraction(value), std::format("{:.8g}", value)});
  }
  return ticks;
}

std::vector<Tick> Scale::decade_ticks(int most) const {
  const double room = most / length_;
  const std::vector<double> multiples =
      room >= 3 ? std::vector{1.0, 2.0, 5.0} : (room >= 2 ? std::vector{1.0, 3.0} : std::vector{1.0});
  const Index decades_apart = ceiling(std::max(1.0, 1 / room));
  std::vector<Tick> ticks;
  for (Index decade = compute_floor(start_); decade <= compute_floor(start_ + length_); decade += decades_apart) {
    for (const double multiple : multiples) {
      const double value = multiple * std::pow(10, decade);
      if (std::abs(fraction(value) - 0.5) <= 0.5001) ticks.push_back({fraction(value), std::format("{:.6g}", value)});
    }
  }
  return ticks;
}

std::vector<Tick> Scale::date_ticks(int most) const {
  std::vector<Tick> ticks;
  const auto add = [&](Index day, std::size_t letters_dropped) {
    const std::string text = format_time(axis_.calendar, static_cast<double>(day));
    const double place = fraction(static_cast<double>(day));
    if (place >= 0 && place <= 1) ticks.push_back({place, text.substr(0, text.find('T') - letters_dropped)});
  };
  if (length_ < 75) {
    const Index step = ceiling(std::max(1.0, 1.3 * length_ / most));
    for (Index day = ceiling(start_); day <= compute_floor(start_ + length_); day += step) add(day, 0);
    return ticks;
  }
  const double least = length_ / 30.4 / most;
  Index months = 12 * ceiling(round_step(std::max(1.0, least / 12)));
  for (const int shorter : {6, 3, 2, 1}) months = shorter >= least ? shorter : months;
  const auto year_at = [&](double place) { return civil_date(axis_.calendar, compute_floor(value_at(place))).year; };
  for (Index month = round_up(12 * year_at(0), months); month < 12 * (year_at(1) + 1); month += months) {
    const Index year = floor_div(month, 12);
    add(day_number(axis_.calendar, {year, month - (12 * year) + 1, 1}), months < 12 ? 3 : 6);
  }
  return ticks;
}

Axis without_outliers(Axis axis, std::vector<double> values, double share) {
  std::erase_if(values, [&](double value) { return !axis.can_show(value); });
  if (values.empty()) return axis;
  std::ranges::sort(values);
  const auto dropped = static_cast<std::size_t>(share * static_cast<double>(values.size()));
  if (std::isnan(axis.lowest)) axis.lowest = values[dropped];
  if (std::isnan(axis.highest)) axis.highest = values[values.size() - 1 - dropped];
  return axis;
}

}  // namespace halocline::report
