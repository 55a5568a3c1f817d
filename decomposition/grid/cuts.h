#pragma once

#include <array>
#include <vector>

#include "core/field.h"

namespace halocline {

/// Cuts one box of the grid along the edges of blocks, so that its busiest tile has little work. Land around a tile's
/// water is left out.
class Cutter {
 public:
  /// The most tiles that `tiles` finds in some milliseconds.
  static constexpr Index kMaxTiles = 16;

  /// `water` counts the pixels in each block of `part.coarsened(step)`.
  Cutter(const Box& part, Index step, const Field<Index>& water);

  /// Searches among the directions, the places and the shares of the ranks of all cuts at once. Some may be empty.
  [[nodiscard]] std::vector<Box> tiles(Index count) const;
  /// One cut, with `ranks / 2` of them on its first side.
  [[nodiscard]] std::array<Box, 2> halves(Index ranks) const;

 private:
  /// These and the boxes below are in blocks.
  using Sides = std::array<Box, 2>;
  class Search;

  [[nodiscard]] Index water(const Box& box) const;
  [[nodiscard]] double work(const Box& box) const;
  [[nodiscard]] double work_once_cut(const Box& box, Index ranks) const;
  [[nodiscard]] Box trimmed(Box box) const;
  [[nodiscard]] Box pixels(const Box& box) const { return box.refined(step_).intersect(part_); }
  template <class Weigh>
  [[nodiscard]] std::vector<Sides> even_cuts(const Box& box, std::array<Index, 2> ranks, const Weigh& weigh) const;
  template <class Weigh>
  [[nodiscard]] Sides best_cut(const Box& box, Index ranks, const Weigh& weigh) const;

  Box part_;
  Index step_;
  /// A summed-area table of the water.
  Field<Index> sums_;
};

}  // namespace halocline
