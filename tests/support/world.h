#pragma once

#include <functional>
#include <memory>

#include "decomposition/grid/observations.h"

namespace halocline::test {

/// The ranks that the tests run on.
mpi::Communicator& world();

using WaterRule = std::function<bool(Index y, Index x)>;
/// NaN for a gap.
using ValueRule = std::function<float(Index date, Index y, Index x)>;

/// Pixels a tenth of a degree apart, or once round the globe.
Grid grid_of(Index rows, Index columns, bool periodic = false);
TimeAxis daily(Index dates);

std::shared_ptr<const Domain> domain_of(const mpi::Communicator& ranks, const Grid& grid, const TimeAxis& time,
                                        const WaterRule& is_water, const Limits& limits = {});
Observations observations_of(const std::shared_ptr<const Domain>& domain, const ValueRule& value);

}  // namespace halocline::test
