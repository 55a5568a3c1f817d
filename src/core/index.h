#pragma once

#include <cstddef>
#include <cstdint>

namespace halocline {

/// Every position and count. Cubes pass 2^32 cells.
using Index = std::int64_t;

/// Rounds toward minus infinity, unlike the built-in division. The divisor is positive.
constexpr Index floor_div(Index value, Index divisor) { return (value / divisor) - (value % divisor < 0 ? 1 : 0); }
constexpr Index ceil_div(Index value, Index divisor) { return floor_div(value + divisor - 1, divisor); }
constexpr Index round_up(Index value, Index multiple) { return ceil_div(value, multiple) * multiple; }

template <class T>
constexpr Index bytes_of = sizeof(T);

/// The indices from `first` up to, but without, `last`.
struct Range {
  Index first = 0;
  Index last = 0;

  [[nodiscard]] constexpr Index size() const { return last > first ? last - first : 0; }
  [[nodiscard]] constexpr bool contains(Index index) const { return first <= index && index < last; }
  bool operator==(const Range&) const = default;
};

}  // namespace halocline
