#pragma once

#include "learn/regressor.h"

namespace halocline {

/// Every rank's rows on every rank, in the order of their keys. Collective.
TrainingSet gathered(const mpi::Communicator& world, const TrainingSet& mine);

}  // namespace halocline
