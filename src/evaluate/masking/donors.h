#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/random.h"
#include "decomposition/grid/observations.h"
#include "decomposition/grid/regions.h"

namespace halocline {

/// Draws the dates whose gaps are lent. Nearly clear and nearly blank dates are drawn seldom, unless they are all
/// there is.
class Donors {
 public:
  /// Takes each date's observations, and the water pixels that they lie on.
  Donors(std::span<const Index> counts, Index water_pixels);

  /// Empty if no other date turns up.
  [[nodiscard]] std::optional<Index> draw(Index date, Random random) const;
  [[nodiscard]] double cover(Index date) const { return covers_[date]; }

 private:
  std::vector<double> covers_;
  std::vector<double> cumulative_;
};

/// One date's weather does not suit a whole coast, so on a large grid each region has donors of its own.
struct RegionalDonors {
  /// Collective.
  explicit RegionalDonors(const Observations& observations);

  /// For each slot of `regions`. `usual` serves where a region has none, and on a grid of one region.
  [[nodiscard]] std::vector<Index> draw(Index date, Index usual, Random random) const;

  Regions regions;
  std::vector<Donors> donors;
};

}  // namespace halocline
