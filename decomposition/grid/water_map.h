#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/field.h"
#include "mpi/communicator.h"

namespace halocline {

/// The pixels of a grid that this rank knows to be water. The whole water is what any rank has marked. Only squares
/// with a mark take room, so no rank needs to hold the whole grid.
class WaterMap {
 public:
  explicit WaterMap(const Box& grid) : grid_(grid), squares_(grid.coarsened(kSide)) {}

  [[nodiscard]] const Box& box() const { return grid_; }
  /// The rows whose marks `spread` leaves with this rank.
  [[nodiscard]] Box own_rows(const mpi::Communicator& world) const;
  [[nodiscard]] Index bytes() const { return std::ssize(marks_) * bytes_of<Square>; }

  /// `pixel` counts through the whole grid.
  void mark(Index pixel) { mark(grid_.get_y(pixel), grid_.get_x(pixel)); }
  void mark(Index y, Index x) { marks_[get_key(y, x)][y % kSide] |= std::uint64_t{1} << (x % kSide); }
  void mark(const Box& part);
  [[nodiscard]] bool contains(Index y, Index x) const {
    const auto square = marks_.find(get_key(y, x));
    return square != marks_.end() && ((square->second[y % kSide] >> (x % kSide)) & 1U) != 0;
  }
  /// 1 for each mark in `part`.
  [[nodiscard]] Field<std::uint8_t> field(const Box& part) const;
  /// The marks within `part` in each block of `part.coarsened(step)`.
  [[nodiscard]] Field<Index> counts(const Box& part, Index step) const;

  /// Every rank's marks in this rank's `part`, and some around it. Collective.
  [[nodiscard]] WaterMap gathered(const mpi::Communicator& world, const Box& part) const;
  /// Every rank's marks in this rank's own rows, so that each mark is on one rank. Collective.
  [[nodiscard]] WaterMap spread(const mpi::Communicator& world) const { return gathered(world, own_rows(world)); }

  /// The squares that touch `part`, in order, as numbers to send or save.
  [[nodiscard]] std::vector<Index> packed(const Box& part) const;
  /// Adds such marks. False if the numbers are not of this grid.
  bool unpack(std::span<const Index> numbers);

 private:
  static constexpr Index kSide = 64;
  /// A bit for each pixel, and a word for each row.
  using Square = std::array<std::uint64_t, kSide>;

  [[nodiscard]] Index get_key(Index y, Index x) const { return squares_.pixel_at(y / kSide, x / kSide); }
  /// Calls `use` with the key, the box and the bits of each marked square that touches `part`, in order.
  template <class Use>
  void for_squares(const Box& part, const Use& use) const;

  Box grid_;
  Box squares_;
  std::unordered_map<Index, Square> marks_;
};

}  // namespace halocline
