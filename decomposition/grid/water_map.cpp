#include "decomposition/grid/water_map.h"

#include <algorithm>
#include <bit>

namespace halocline {
namespace {

/// Columns that lie in one word.
std::uint64_t compute_bits(Range columns) {
  return (~std::uint64_t{0} >> (64 - columns.size())) << (columns.first % 64);
}

}  // namespace

template <class Use>
void WaterMap::for_squares(const Box& part, const Use& use) const {
  const Box touched = part.intersect(grid_).coarsened(kSide);
  for (Index y = touched.y0; y < touched.y1; ++y) {
    for (Index x = touched.x0; x < touched.x1; ++x) {
      const auto square = marks_.find(squares_.pixel_at(y, x));
      if (square != marks_.end()) use(square->first, Box{y, y + 1, x, x + 1}.refined(kSide), square->second);
    }
  }
}

Box WaterMap::own_rows(const mpi::Communicator& world) const {
  const auto first_row = [&](Index rank) { return kSide * (squares_.height() * rank / world.size()); };
  return Box{first_row(world.rank()), first_row(world.rank() + 1), grid_.x0, grid_.x1}.intersect(grid_);
}

void WaterMap::mark(const Box& part) {
  for (Index y = part.y0; y < part.y1; ++y) {
    for (Index first = part.x0, last = 0; first < part.x1; first = last) {
      last = std::min(part.x1, round_up(first + 1, kSide));
      marks_[get_key(y, first)][y % kSide] |= compute_bits({first, last});
    }
  }
}

Field<std::uint8_t> WaterMap::field(const Box& part) const {
  Field<std::uint8_t> water(part);
  for_squares(part, [&](Index /*key*/, const Box& square, const Square& rows) {
    const Box common = square.intersect(part);
    for (Index y = common.y0; y < common.y1; ++y) {
      for (Index x = common.x0; x < common.x1; ++x) water(0, y, x) = (rows[y % kSide] >> (x % kSide)) & 1U;
    }
  });
  return water;
}

Field<Index> WaterMap::counts(const Box& part, Index step) const {
  Field<Index> counts(part.coarsened(step));
  for_squares(part, [&](Index /*key*/, const Box& square, const Square& rows) {
    const Box common = square.intersect(part);
    for (Index first = common.x0, last = 0; first < common.x1; first = last) {
      last = std::min(common.x1, round_up(first + 1, step));
      const std::uint64_t columns = compute_bits({first, last});
      for (Index y = common.y0; y < common.y1; ++y)
        counts(0, y / step, first / step) += std::popcount(rows[y % kSide] & columns);
    }
  });
  return counts;
}

WaterMap WaterMap::gathered(const mpi::Communicator& world, const Box& part) const {
  std::vector<std::vector<Index>> outgoing;
  for (const Box& requested : world.all_gather(std::vector{part})) outgoing.push_back(packed(requested));
  WaterMap all(grid_);
  for (const std::vector<Index>& numbers : world.all_to_all(std::move(outgoing))) all.unpack(numbers);
  return all;
}

std::vector<Index> WaterMap::packed(const Box& part) const {
  std::vector<Index> numbers;
  for_squares(part, [&](Index key, const Box& /*square*/, const Square& rows) {
    numbers.push_back(key);
    numbers.insert(numbers.end(), rows.begin(), rows.end());
  });
  return numbers;
}

bool WaterMap::unpack(std::span<const Index> numbers) {
  for (; std::ssize(numbers) > kSide; numbers = numbers.subspan(1 + kSide)) {
    if (numbers.front() < 0 || numbers.front() >= squares_.area()) return false;
    Square& rows = marks_[numbers.front()];
    for (Index y = 0; y < kSide; ++y) rows[y] |= static_cast<std::uint64_t>(numbers[1 + y]);
  }
  return numbers.empty();
}

}  // namespace halocline
