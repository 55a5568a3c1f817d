#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "decomposition/grid/domain.h"

namespace halocline {

/// Equal parts of the grid, of about `side` pixels each way, on which statistics are local. They do not depend on the
/// tiles. A rank has a slot for each region that its pixels lie in or next to.
class Regions {
 public:
  /// The two regions along an axis whose centres a pixel lies between.
  struct Between {
    Index low;
    Index high;
    float share;
  };

  Regions(const Domain& domain, Index side);

  /// In the whole grid.
  [[nodiscard]] Index count() const { return rows_.regions * columns_.regions; }
  [[nodiscard]] Index slots() const { return std::ssize(rows_.near) * std::ssize(columns_.near); }
  [[nodiscard]] Index region_in(Index slot) const {
    return (rows_.near[slot / std::ssize(columns_.near)] * columns_.regions) +
           columns_.near[slot % std::ssize(columns_.near)];
  }

  /// Of the region that holds a pixel of the tile.
  [[nodiscard]] Index get_slot(Index pixel) const {
    const auto [row, column] = get_place(pixel);
    return (rows_.holder[row] * std::ssize(columns_.near)) + columns_.holder[column];
  }

  /// Interpolates values, one for each slot, between the regions' centres.
  [[nodiscard]] float at(const float* values, Index pixel) const {
    const auto [row, column] = get_place(pixel);
    const auto [low, high, share] = columns_.between[column];
    const float left = along_row(values, row, low);
    return left + (share * (along_row(values, row, high) - left));
  }
  /// Adds the same for `out.size()` pixels of one row.
  void add_to(const float* values, Index first_pixel, std::span<float> out) const;

  /// The water pixels of each slot's region. Collective.
  [[nodiscard]] std::vector<Index> water() const;
  /// Turns this tile's sums, the same number for each slot in turn, into those of the whole regions. Collective.
  void sum_over_tiles(std::vector<Index>& sums) const;

 private:
  struct Axis {
    Axis(Index pixels, bool periodic, Index side, Range own);

    Index regions;
    /// Ascending. The lists below, for each of the tile's pixels, count in this one.
    std::vector<Index> near;
    std::vector<Index> holder;
    std::vector<Between> between;
  };

  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> get_place(Index pixel) const {
    const auto width = static_cast<std::uint32_t>(columns_.holder.size());
    return {static_cast<std::uint32_t>(pixel) / width, static_cast<std::uint32_t>(pixel) % width};
  }
  [[nodiscard]] float along_row(const float* values, Index row, Index column) const {
    const auto [low, high, share] = rows_.between[row];
    const float below = values[(low * std::ssize(columns_.near)) + column];
    return below + (share * (values[(high * std::ssize(columns_.near)) + column] - below));
  }

  const Domain* domain_;
  Axis rows_;
  Axis columns_;
  std::vector<float> column_shares_;
};

}  // namespace halocline
