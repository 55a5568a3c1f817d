#include "decomposition/grid/cuts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "decomposition/memory/sizing.h"

namespace halocline {

Cutter::Cutter(const Box& part, Index step, const Field<Index>& water) : part_(part), step_(step) {
  const Box blocks = part.coarsened(step);
  sums_ = Field<Index>({blocks.y0, blocks.y1 + 1, blocks.x0, blocks.x1 + 1});
  for (Index y = blocks.y0; y < blocks.y1; ++y) {
    for (Index x = blocks.x0; x < blocks.x1; ++x)
      sums_(0, y + 1, x + 1) = water(0, y, x) + sums_(0, y, x + 1) + sums_(0, y + 1, x) - sums_(0, y, x);
  }
}

Index Cutter::water(const Box& box) const {
  if (box.empty()) return 0;
  return sums_(0, box.y1, box.x1) - sums_(0, box.y0, box.x1) - sums_(0, box.y1, box.x0) + sums_(0, box.y0, box.x0);
}

double Cutter::work(const Box& box) const { return tile_work(water(box), pixels(box).area()); }

/// The smallest box that holds the same water.
Box Cutter::trimmed(Box box) const {
  if (water(box) == 0) return {};
  while (water({box.y0, box.y0 + 1, box.x0, box.x1}) == 0) ++box.y0;
  while (water({box.y1 - 1, box.y1, box.x0, box.x1}) == 0) --box.y1;
  while (water({box.y0, box.y1, box.x0, box.x0 + 1}) == 0) ++box.x0;
  while (water({box.y0, box.y1, box.x1 - 1, box.x1}) == 0) --box.x1;
  return box;
}

/// In each direction, the two cuts between which the sides have the same weight for each of their ranks.
template <class Weigh>
std::vector<Cutter::Sides> Cutter::even_cuts(const Box& box, std::array<Index, 2> ranks, const Weigh& weigh) const {
  std::vector<Sides> cuts;
  const auto add = [&](Index Box::* start, Index Box::* end) {
    const auto sides_at = [&](Index place) {
      Sides sides = {box, box};
      sides[0].*end = sides[1].*start = place;
      return Sides{trimmed(sides[0]), trimmed(sides[1])};
    };
    const auto places = std::views::iota(box.*start + 1, box.*end);
    const auto even = std::ranges::partition_point(places, [&](Index place) {
      const auto [first, second] = sides_at(place);
      return weigh(first, ranks[0]) * static_cast<double>(ranks[1]) <
             weigh(second, ranks[1]) * static_cast<double>(ranks[0]);
    });
    if (even != places.begin()) cuts.push_back(sides_at(even[-1]));
    if (even != places.end()) cuts.push_back(sides_at(*even));
  };
  // Cutting along a box that is already long would make slivers, which are mostly halo.
  if (2 * box.height() > box.width()) add(&Box::y0, &Box::y1);
  if (2 * box.width() > box.height()) add(&Box::x0, &Box::x1);
  return cuts;
}

template <class Weigh>
Cutter::Sides Cutter::best_cut(const Box& box, Index ranks, const Weigh& weigh) const {
  if (box.area() <= 1) return {box, {}};
  const std::array shares = {ranks / 2, ranks - (ranks / 2)};
  return std::ranges::min(even_cuts(box, shares, weigh), {}, [&](const Sides& sides) {
    return std::max(weigh(sides[0], shares[0]) / static_cast<double>(shares[0]),
                    weigh(sides[1], shares[1]) / static_cast<double>(shares[1]));
  });
}

/// Further cuts drop land, and more of it along a thin coast.
double Cutter::work_once_cut(const Box& box, Index ranks) const {
  if (ranks == 1) return work(box);
  const auto [first, second] = best_cut(box, ranks, [&](const Box& side, Index /*ranks*/) { return work(side); });
  return work_once_cut(first, ranks / 2) + work_once_cut(second, ranks - (ranks / 2));
}

std::array<Box, 2> Cutter::halves(Index ranks) const {
  const auto [first, second] = best_cut(trimmed(part_.coarsened(step_)), ranks, [&](const Box& side, Index share) {
    return work_once_cut(side, std::min(share, 16 * kMaxTiles));
  });
  return {pixels(first), pixels(second)};
}

/// Branch and bound, which remembers what it has found of each box.
class Cutter::Search {
 public:
  explicit Search(const Cutter& cutter) : cutter_(&cutter) {}

  void add_tiles(const Box& box, Index ranks, std::vector<Box>& tiles) {
    if (is_whole(box, ranks)) {
      tiles.push_back(cutter_->pixels(box));
      tiles.resize(tiles.size() + ranks - 1);
      return;
    }
    busiest(box, ranks, HUGE_VAL);
    const Choice choice = choice_for(box, ranks);
    add_tiles(choice.sides[0], choice.first_ranks, tiles);
    add_tiles(choice.sides[1], ranks - choice.first_ranks, tiles);
  }

 private:
  /// A cut must gain this share to be worth following.
  static constexpr double kMinGain = 0.005;

  struct Choice {
    /// Of the busiest tile. Without `first_ranks`, only that it is no less.
    double work = 0;
    Index first_ranks = 0;
    Sides sides;
  };

  static bool is_whole(const Box& box, Index ranks) { return ranks == 1 || box.area() <= 1; }
  Choice& choice_for(const Box& box, Index ranks) { return choices_[{box.y0, box.y1, box.x0, box.x1, ranks}]; }
  [[nodiscard]] double min_work(const Box& box, Index ranks) const {
    return tile_work(cutter_->water(box), cutter_->water(box)) / static_cast<double>(ranks);
  }

  /// The work of the busiest tile, or `limit` and more if no cuts get below that.
  double busiest(const Box& box, Index ranks, double limit) {
    if (is_whole(box, ranks)) return cutter_->work(box);
    Choice& best = choice_for(box, ranks);
    if (best.first_ranks > 0 || best.work >= limit) return best.work;
    best.work = limit;
    const auto by_work = [&](const Box& side, Index /*ranks*/) { return cutter_->work(side); };
    const auto once_cut = [&](const Box& side, Index share) { return cutter_->work_once_cut(side, share); };
    for (const Index first : {ranks / 2, (ranks / 2) + 1, (ranks / 2) - 1}) {
      if (first < 1 || first >= ranks) continue;
      const Index second = ranks - first;
      for (const auto& cuts :
           {cutter_->even_cuts(box, {first, second}, by_work), cutter_->even_cuts(box, {first, second}, once_cut)}) {
        for (const Sides& sides : cuts) {
          const double goal = best.work * (best.first_ranks > 0 ? 1 - kMinGain : 1);
          double work = std::max(min_work(sides[0], first), min_work(sides[1], second));
          if (work < goal) work = busiest(sides[0], first, goal);
          if (work < goal) work = std::max(work, busiest(sides[1], second, goal));
          if (work < goal) best = {work, first, sides};
        }
      }
    }
    return best.work;
  }

  const Cutter* cutter_;
  std::map<std::array<Index, 5>, Choice> choices_;
};

std::vector<Box> Cutter::tiles(Index count) const {
  std::vector<Box> tiles;
  Search(*this).add_tiles(trimmed(part_.coarsened(step_)), count, tiles);
  return tiles;
}

}  // namespace halocline
