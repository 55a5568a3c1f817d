#pragma once

#include <memory>
#include <span>
#include <vector>

#include "io/ingest/cube_reader.h"

namespace halocline {

/// For each date of a new time axis, the dates of a cube that it takes.
using DateSources = std::vector<std::vector<Index>>;

/// Carries cubes from one grid to another in the same coordinates. Finer pixels are averaged, and coarser ones
/// repeated.
class Regridding {
 public:
  /// Fails if the grids do not overlap, or are in different coordinates.
  Regridding(const io::RasterHeader& from, const io::RasterHeader& to);

  /// Marks where this rank's water falls.
  void mark_water(const Domain& from, WaterMap& water) const;

  /// The cube on another domain, without what falls on land there. It keeps its header. Collective.
  [[nodiscard]] io::Cube moved(const io::Cube& cube, const std::shared_ptr<const Domain>& to,
                               const DateSources& sources) const;

 private:
  using Outgoing = std::vector<std::vector<io::Sample>>;

  template <class Use>
  void for_each_target(const Box& tile, Index pixel, const Use& use) const;
  void route(const Box& tile, io::Sample sample, const Tiling& owners, Outgoing& outgoing) const;

  /// For each row and column of the source, those of the target that take it.
  std::vector<std::vector<Index>> rows_;
  std::vector<std::vector<Index>> columns_;
};

}  // namespace halocline
