#pragma once

#include <vector>

#include "decomposition/grid/observations.h"

namespace halocline {

/// A robust scale of the small-scale variability: the upper quartile of the non-zero differences between neighbours in
/// a row. It is that of the whole record or, for causal observations, of the record up to each date. It is 0 where
/// there are too few differences. Collective.
std::vector<float> measure_neighbour_steps(const Observations& observations);

}  // namespace halocline
