#pragma once

#include <vector>

#include "core/calendar.h"

namespace halocline {

/// The dates of a cube, ascending, at any spacing.
struct TimeAxis {
  /// Days since 1970-01-01.
  std::vector<double> days;
  Calendar calendar = Calendar::standard;

  [[nodiscard]] Index size() const { return std::ssize(days); }
  /// How far the year has turned on a date, in radians.
  [[nodiscard]] double season(Index date) const;
  /// The median step in days, but at least 1.
  [[nodiscard]] double typical_step() const;
};

}  // namespace halocline
