#pragma once

#include <functional>

#include "mpi/communicator.h"

namespace halocline::mpi {

/// Runs `job` on the first `ranks` ranks as a group of their own. The others sleep until it ends. Collective.
void on_first_ranks(const Communicator& world, int ranks, const std::function<void(const Communicator&)>& job);

}  // namespace halocline::mpi
