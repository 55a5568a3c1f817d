#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/random.h"
#include "core/settings.h"

namespace halocline {

/// The values of one setting that a search tries.
struct SearchRange {
  enum class Spread : std::uint8_t { whole, even, logarithmic, listed };

  std::string setting;
  Spread spread = Spread::listed;
  double low = 0;
  double high = 0;
  std::vector<std::string> values;

  /// The value at a fraction of the range, from 0 up to 1, as a user would type it.
  [[nodiscard]] std::string at(double fraction) const;
};

/// Empty for a method with nothing to search.
std::vector<SearchRange> search_ranges(std::string_view method);

/// `start`, then random draws from the ranges, no two alike. There are fewer than `count` if the ranges run out. A
/// longer search begins with the trials of a shorter one.
std::vector<Settings> draw_trials(const Settings& start, std::span<const SearchRange> ranges, Index count,
                                  Random random);

}  // namespace halocline
