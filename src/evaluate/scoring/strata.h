#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "evaluate/masking/validation_split.h"

namespace halocline {

/// Sorts hidden cells by their value, and by how far the nearest visible observation of their date is.
class Strata {
 public:
  /// The quarters of the hidden values.
  static constexpr Index kValueRanges = 4;
  /// In pixels, along rows, columns or diagonals. The last is for a date without a visible observation.
  static constexpr std::array<std::string_view, 5> kDistances = {"1", "2 to 4", "5 to 16", "over 16", "none that date"};
  static constexpr Index kCount = kValueRanges * std::ssize(kDistances);

  /// Collective.
  explicit Strata(const ValidationSplit& split);

  /// One for each hidden cell of the date on this tile.
  [[nodiscard]] Loaded<std::uint8_t> of(Index date) const { return strata_[date].load(); }
  static Index compute_value_range(Index stratum) { return stratum % kValueRanges; }
  static Index compute_distance(Index stratum) { return stratum / kValueRanges; }

  /// Where each range but the first begins.
  [[nodiscard]] const std::vector<float>& value_edges() const { return edges_; }
  [[nodiscard]] float median() const { return edges_[1]; }

 private:
  std::vector<float> edges_;
  std::vector<SpillableArray<std::uint8_t>> strata_;
};

}  // namespace halocline
