#pragma once

#include <string>
#include <vector>

#include "core/index.h"

namespace halocline::test {

/// The date this many days after 1 January 2024.
std::string day_text(Index day);

/// Daily values of stations that are named s0, s1 and so on.
struct StationSet {
  /// They share a restless weather, and each has a little noise of its own.
  static StationSet generated(Index stations, Index days, Index seed = 1);

  /// Station i loses the days on which (day + 17 i) modulo 45 is 3, 9 to 11, 20 to 26, or 35.
  static bool is_hidden(Index station, Index day);
  [[nodiscard]] StationSet with_gaps() const;
  /// With the columns station, date and the variable. NaN is an empty cell.
  [[nodiscard]] std::string csv(const std::string& variable) const;

  std::vector<std::vector<double>> values;
};

}  // namespace halocline::test
