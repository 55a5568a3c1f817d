#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/random.h"
#include "decomposition/grid/observations.h"

/// Single observations that are set aside for cross-validation, as the Fortran program has them. Each rank holds those
/// of its own tiles. Every call is collective.
namespace halocline {

struct WithheldPoint {
  /// Sorts the points of all ranks.
  Index order;
  Index date;
  std::int32_t variable;
  Observation cell;
};

/// The Fortran program's number of points for a matrix of this many cells, gaps included, but at most half of the
/// observations.
Index usual_point_count(Index cells, Index observations);

/// Exactly `count` of the observations, whatever the tiling.
std::vector<WithheldPoint> draw_points(std::span<const Observations> variables, Index count, Random random);

/// The points of a cloud index file. Both lists count from 1. Rows run through the water pixels of one variable after
/// another, with y fastest. Fails for a point that is out of range, repeated or not observed.
std::vector<WithheldPoint> find_points(std::span<const Observations> variables, std::span<const double> rows,
                                       std::span<const double> dates);

/// For each variable.
struct Withheld {
  std::vector<Observations> visible;
  std::vector<Observations> hidden;
};

Withheld withhold(std::span<const Observations> variables, std::vector<WithheldPoint> points);

}  // namespace halocline
