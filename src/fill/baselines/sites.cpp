#include "fill/baselines/sites.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nanoflann.hpp>

namespace halocline {
namespace {

/// If the k-th nearest site to a ball's centre is at distance d, no point of the ball has one of its k nearest further
/// than d + 2 radii from the centre. The slack covers rounding.
double squared_reach(double squared_kth, double radius) {
  const double reach = std::sqrt(squared_kth) + (2 * radius);
  return (reach * reach * (1 + 1e-9)) + 1e-30;
}

bool is_nearer(const Neighbour& a, const Neighbour& b) {
  return a.squared_chord < b.squared_chord || (a.squared_chord == b.squared_chord && a.site->key < b.site->key);
}

}  // namespace

std::vector<Site> sites_in_reach(const Domain& domain, const Geometry& geometry, std::span<const Observation> scene,
                                 Index neighbours) {
  std::vector<Site> mine;
  mine.reserve(scene.size());
  for (const auto [pixel, value] : scene) {
    mine.push_back(
        {geometry.point(domain.tile.get_y(pixel), domain.tile.get_x(pixel)), domain.cell_key(0, pixel), value});
  }
  const mpi::Communicator& world = domain.world;
  if (world.size() == 1) return mine;

  // A few sites from every rank bound the distance to the k-th nearest.
  std::vector<Point> few;
  for (Index i = 0; i < std::min(neighbours, std::ssize(mine)); ++i)
    few.push_back(mine[mine.size() / 2 - std::min<std::size_t>(mine.size(), neighbours) / 2 + i].point);
  few = world.all_gather(few);
  Ball reach{.centre = {}, .radius = -1};
  if (!domain.tile.empty()) {
    reach = geometry.bounding_ball(domain.tile);
    const auto from_centre = [&](const Point& point) { return squared_chord(point, reach.centre); };
    std::ranges::sort(few, {}, from_centre);
    reach.radius = std::sqrt(squared_reach(from_centre(few[std::min(neighbours, std::ssize(few)) - 1]), reach.radius));
  }

  std::vector<std::vector<Site>> outgoing;
  for (const Ball& ball : world.all_gather(std::vector{reach})) {
    std::ranges::copy_if(mine, std::back_inserter(outgoing.emplace_back()), [&](const Site& site) {
      return ball.radius >= 0 && squared_chord(site.point, ball.centre) <= ball.radius * ball.radius;
    });
  }
  mine.clear();
  for (const std::vector<Site>& part : world.all_to_all(std::move(outgoing)))
    mine.insert(mine.end(), part.begin(), part.end());
  return mine;
}

struct SiteIndex::Tree {
  explicit Tree(std::vector<Site> placed) : sites(std::move(placed)), index(3, *this, {32}) {}

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return sites.size(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t site, std::size_t axis) const { return sites[site].point[axis]; }
  template <class Bounds>
  bool kdtree_get_bbox(Bounds& /*bounds*/) const {
    return false;
  }

  std::vector<Site> sites;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Tree>, Tree, 3> index;
};

SiteIndex::SiteIndex(std::vector<Site> sites) : tree_(std::make_unique<Tree>(std::move(sites))) {}
SiteIndex::~SiteIndex() = default;

void NearestSites::focus_on(const Ball& ball) {
  const SiteIndex::Tree& tree = *index_->tree_;
  thread_local std::vector<std::uint32_t> nearest;
  thread_local std::vector<double> squared_chords;
  thread_local std::vector<nanoflann::ResultItem<std::uint32_t, double>> in_reach;
  nearest.resize(neighbours_);
  squared_chords.resize(neighbours_);
  const std::size_t found =
      tree.index.knnSearch(ball.centre.data(), neighbours_, nearest.data(), squared_chords.data());
  tree.index.radiusSearch(ball.centre.data(), squared_reach(squared_chords[found - 1], ball.radius), in_reach);
  candidates_.clear();
  for (const auto& item : in_reach) candidates_.push_back({item.second, &tree.sites[item.first]});
}

std::span<const Neighbour> NearestSites::to(const Point& point) {
  // The candidates stay in the last point's order, so few of them move.
  const Index kept = std::min(neighbours_, std::ssize(candidates_));
  for (Index i = 0; i < std::ssize(candidates_); ++i) {
    candidates_[i].squared_chord = squared_chord(point, candidates_[i].site->point);
    Index place = std::min(i, kept - 1);
    if (i >= kept && !is_nearer(candidates_[i], candidates_[place])) continue;
    std::swap(candidates_[i], candidates_[place]);
    for (; place > 0 && is_nearer(candidates_[place], candidates_[place - 1]); --place)
      std::swap(candidates_[place], candidates_[place - 1]);
  }
  return std::span(candidates_).first(kept);
}

}  // namespace halocline
