#pragma once

#include <functional>

#include "mpi/communicator.h"

namespace halocline::mpi {

/// True under mpirun or srun with more than one rank.
bool launched_in_parallel();

/// True for the one process that speaks for a run. It does not start MPI.
bool is_first_process();

/// The group's MPI handle, for a library that needs one even on a single rank. There it starts MPI, on first use.
int started_handle(const Communicator& group);

/// Runs `job` on all ranks and returns the exit status. MPI is started only if there are several. When ranks fail, the
/// lowest of them prints its error. If the others do not get here within seconds, it aborts them.
int run_job(const std::function<void(const Communicator&)>& job);

}  // namespace halocline::mpi
