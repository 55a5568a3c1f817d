#pragma once

#include <cstdint>
#include <vector>

#include "core/quantities.h"
#include "decomposition/grid/observations.h"
#include "prepare/transform.h"

namespace halocline {

/// For each date, some pixels of the tile, ascending.
using CellList = std::vector<SpillableArray<std::int32_t>>;

struct OutlierClassification {
  /// Gross errors.
  CellList outliers;
  /// Lesser errors, such as undetected cloud edges, or unconfirmed fine structure. They get no weight in a fit.
  CellList suspects;
};

/// A Hampel filter in space, checked against nearby dates. An observation that departs from the median of its
/// neighbours stands if its pixel shows the same on one of them, or if it lies within the range that its surroundings
/// have on them, as at a moving front. One with few neighbours is judged by that range alone. Causal observations are
/// judged by their past. Collective.
OutlierClassification classify_outliers(const Observations& observations, Transform transform,
                                        const Quantity& quantity);

/// Sensors and covariates stay as they are. Collective.
Observations remove_cells(const Observations& observations, const CellList& cells);

/// Over all tiles. Collective.
Index count_cells(const Domain& domain, const CellList& cells);

}  // namespace halocline
