#include "decomposition/grid/tiling.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "decomposition/grid/cuts.h"

namespace halocline {
namespace {

/// A box of the grid, and the ranks that are to share it.
struct Part {
  Box box;
  Range ranks;

  /// A larger part is counted in larger blocks, so what a rank needs to cut it does not grow with the grid.
  [[nodiscard]] Index step() const {
    constexpr Index kMaxBlocks = Index{1} << 16;
    Index step = Tiling::kBlock;
    while (box.coarsened(step).area() > kMaxBlocks) step += Tiling::kBlock;
    return step;
  }
};

struct BlockCount {
  Index part;
  Index block;
  Index water;
};

std::vector<Part> cut(const Part& part, const Field<Index>& water) {
  const Cutter cutter(part.box, part.step(), water);
  const auto [first, last] = part.ranks;
  if (last - first > Cutter::kMaxTiles) {
    const auto [one, other] = cutter.halves(last - first);
    const Index middle = first + ((last - first) / 2);
    return {{one, {first, middle}}, {other, {middle, last}}};
  }
  std::vector<Part> tiles;
  for (Index rank = first; const Box& tile : cutter.tiles(last - first)) {
    tiles.push_back({tile, {rank, rank + 1}});
    ++rank;
  }
  return tiles;
}

/// The ranks take turns at the parts. Collective.
std::vector<Part> cut_all(const mpi::Communicator& world, const WaterMap& water, std::span<const Part> parts) {
  std::vector<std::vector<BlockCount>> counts(world.size());
  for (Index at = 0; at < std::ssize(parts); ++at) {
    const Field<Index> known = water.counts(parts[at].box, parts[at].step());
    for (Index block = 0; block < known.box().area(); ++block) {
      if (known.values()[block] > 0) counts[at % world.size()].push_back({at, block, known.values()[block]});
    }
  }
  counts = world.all_to_all(std::move(counts));
  std::vector<Part> pieces;
  for (Index at = world.rank(); at < std::ssize(parts); at += world.size()) {
    Field<Index> totals(parts[at].box.coarsened(parts[at].step()));
    for (const std::vector<BlockCount>& of_rank : counts) {
      for (const BlockCount& count : std::ranges::equal_range(of_rank, at, {}, &BlockCount::part))
        totals.values()[count.block] += count.water;
    }
    std::ranges::copy(cut(parts[at], totals), std::back_inserter(pieces));
  }
  return world.all_gather(pieces);
}

}  // namespace

Tiling Tiling::balanced(const WaterMap& water, bool periodic, int ranks, const mpi::Communicator& world) {
  Tiling tiling{.grid = water.box(), .periodic = periodic, .tiles = std::vector<Box>(ranks)};
  for (std::vector<Part> parts = {{water.box(), {0, ranks}}}; !parts.empty();) {
    parts = cut_all(world, water, parts);
    for (const Part& part : parts) {
      if (part.ranks.size() == 1) tiling.tiles[part.ranks.first] = part.box;
    }
    std::erase_if(parts, [](const Part& part) { return part.ranks.size() == 1; });
  }
  return tiling;
}

Tiling Tiling::coarsened(Index step) const {
  Tiling coarse{.grid = grid.coarsened(step), .periodic = periodic, .tiles = tiles};
  for (Box& tile : coarse.tiles) tile = tile.coarsened(step);
  return coarse;
}

}  // namespace halocline
