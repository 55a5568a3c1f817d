#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "core/calendar.h"

namespace halocline::report {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

enum class Spacing : std::uint8_t { linear, logarithmic, dates };

/// An axis of a chart, or a colour bar.
struct Axis {
  /// With its units.
  std::string label;
  Spacing spacing = Spacing::linear;
  /// An end that is not given comes from the data.
  double lowest = kNone;
  double highest = kNone;
  /// For dates, which are days since 1970.
  Calendar calendar = Calendar::standard;

  [[nodiscard]] bool can_show(double value) const;
};

/// A place along an axis, from 0 to 1, and its text.
struct Tick {
  double fraction;
  std::string text;
};

/// An axis with both of its ends.
class Scale {
 public:
  /// The ends take in `values`, with this share of their range to spare.
  Scale(Axis axis, std::span<const double> values, double margin = 0.04);

  [[nodiscard]] const Axis& axis() const { return axis_; }
  /// 0 at the low end and 1 at the high end.
  [[nodiscard]] double fraction(double value) const { return (warped(value) - start_) / length_; }
  [[nodiscard]] double value_at(double fraction) const;

  /// At round values, and no more than about this many.
  [[nodiscard]] std::vector<Tick> ticks(int most) const;

 private:
  [[nodiscard]] double warped(double value) const;
  [[nodiscard]] std::vector<Tick> even_ticks(int most) const;
  [[nodiscard]] std::vector<Tick> decade_ticks(int most) const;
  [[nodiscard]] std::vector<Tick> date_ticks(int most) const;

  Axis axis_;
  double start_ = 0;
  double length_ = 1;
};

/// The same axis, ending where all but this share of the values at each end lie, so that outliers do not set it.
Axis without_outliers(Axis axis, std::vector<double> values, double share);

}  // namespace halocline::report
