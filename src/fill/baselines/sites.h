#pragma once

#include <memory>
#include <span>
#include <vector>

#include "decomposition/grid/observations.h"
#include "fill/baselines/geometry.h"

namespace halocline {

/// An observation, placed.
struct Site {
  Point point;
  /// The pixel's number in the whole grid. It settles ties of distance, whatever the tiling.
  Index key;
  float value;
};

/// The observations of all ranks that could be among the `neighbours` nearest to a pixel of this tile. Collective.
std::vector<Site> sites_in_reach(const Domain& domain, const Geometry& geometry, std::span<const Observation> scene,
                                 Index neighbours);

/// A k-d tree of sites.
class SiteIndex {
 public:
  static constexpr Index kBytesPerSite = (2 * bytes_of<Site>)+16;

  explicit SiteIndex(std::vector<Site> sites);
  SiteIndex(const SiteIndex&) = delete;
  SiteIndex& operator=(const SiteIndex&) = delete;
  ~SiteIndex();

 private:
  friend class NearestSites;
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

struct Neighbour {
  double squared_chord;
  const Site* site;
};

/// One thread's searches. It walks the tree once for a small ball, and then picks from what it found.
class NearestSites {
 public:
  NearestSites(const SiteIndex& index, Index neighbours) : index_(&index), neighbours_(neighbours) {}

  void focus_on(const Ball& ball);
  /// Nearest first, for a point in that ball. Valid until the next call.
  std::span<const Neighbour> to(const Point& point);

 private:
  const SiteIndex* index_;
  Index neighbours_;
  std::vector<Neighbour> candidates_;
};

}  // namespace halocline
