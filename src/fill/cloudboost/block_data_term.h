#pragma once

#include <vector>

#include "decomposition/grid/observations.h"
#include "fill/cloudboost/coarse_grid.h"

namespace halocline {

/// What the observations of some dates say about a lattice. All fields are on its box.
struct BlockDataTerm {
  /// For each date. A block whose value is f pays weight (f - total / weight)^2.
  Field<float> weights;
  Field<float> totals;
  /// One over the time steps to the date before. The first is 0, and so is one more after the last.
  std::vector<float> closeness;
  /// How tightly each block is tied, from 0 to 1, to the next in its row and to the next in its column. Ties are loose
  /// where neighbours have often differed, as across a front.
  Field<float> ties;
  /// The sum of a block's four ties.
  std::vector<float> degree;

  /// `support` is from `compute_support`. Keeps the memory of earlier dates. Collective.
  void collect(const CoarseGrid& coarse_grid, const Observations& anomalies, Range dates, const Field<float>& support);
};

/// For each date and each block of `Tiling::kBlock` pixels, a factor up to 1 on the weight of its observations. It is
/// small where the date has few nearby: the priors make wide patterns cheap, so those few would move the whole map.
/// Collective.
Field<float> compute_support(const Observations& observations, Range dates);

/// The layers of `support` in which some observation has a factor below 1. Collective.
std::vector<Index> find_weakly_supported_dates(const Domain& domain, const Field<float>& support);

}  // namespace halocline
