#include "mpi/session.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace halocline::mpi {
namespace {

constexpr std::chrono::seconds kFailureAgreementTimeout{2};

/// The first of these environment variables that is set.
std::optional<long> launcher_number(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::strtol(value, nullptr, 10);
  }
  return std::nullopt;
}

std::optional<long> launched_ranks() {
  return launcher_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

bool mpi_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

void start_mpi() {
  // On one node, shared memory alone starts a second sooner and opens no network port.
  if (!launched_in_parallel() ||
      (launched_ranks() && launcher_number({"OMPI_COMM_WORLD_LOCAL_SIZE"}) == launched_ranks())) {
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self,sm", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

std::optional<std::string> find_failure(const std::function<void(const Communicator&)>& job,
                                        const Communicator& world) {
  try {
    job(world);
    return std::nullopt;
  } catch (const std::exception&) {
    return current_failure();
  }
}

void print_failure(const std::string& message) { std::cerr << "halocline: error: " + message + "\n"; }

/// Some ranks are stuck in a call that the failed ones will never make. The lowest failed rank ends them all.
[[noreturn]] void abort_run(MPI_Comm control, const Communicator& world, const std::string& message) {
  const char notice = 0;
  std::vector<MPI_Request> notices(world.size());
  for (int peer = world.rank() + 1; peer < world.size(); ++peer) {
    MPI_Isend(&notice, 1, MPI_CHAR, peer, 0, control, &notices[peer]);
  }
  int lower_rank_failed = 0;
  for (int poll = 0; poll < 100 && lower_rank_failed == 0; ++poll) {
    MPI_Iprobe(MPI_ANY_SOURCE, 0, control, &lower_rank_failed, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (lower_rank_failed != 0) std::this_thread::sleep_for(kFailureAgreementTimeout);
  print_failure(message);
  MPI_Abort(control, EXIT_FAILURE);
  std::abort();
}

int agree_on_outcome(MPI_Comm control, const Communicator& world, const std::optional<std::string>& failure) {
  int first_failed = failure ? world.rank() : world.size();
  MPI_Request agreement = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, control, &agreement);
  const auto deadline = std::chrono::steady_clock::now() + kFailureAgreementTimeout;
  for (int agreed = 0; failure && agreed == 0; MPI_Test(&agreement, &agreed, MPI_STATUS_IGNORE)) {
    if (std::chrono::steady_clock::now() > deadline) abort_run(control, world, *failure);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  MPI_Wait(&agreement, MPI_STATUS_IGNORE);
  if (failure && first_failed == world.rank()) print_failure(*failure);
  return first_failed == world.size() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

bool launched_in_parallel() { return launched_ranks().value_or(launcher_number({"PMIX_RANK"}) ? 2 : 1) > 1; }

bool is_first_process() {
  return !launched_in_parallel() || launcher_number({"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}).value_or(0) == 0;
}

int started_handle(const Communicator& group) {
  if (group.size() > 1) return group.handle();
  if (!mpi_started()) start_mpi();
  return MPI_Comm_c2f(MPI_COMM_SELF);
}

int run_job(const std::function<void(const Communicator&)>& job) {
  if (!launched_in_parallel()) {
    const std::optional<std::string> failure = find_failure(job, Communicator());
    if (failure) print_failure(*failure);
    if (mpi_started()) MPI_Finalize();
    return failure ? EXIT_FAILURE : EXIT_SUCCESS;
  }
  start_mpi();
  // Agreement has a communicator of its own, so it cannot be matched with a call that the job left open.
  MPI_Comm control = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &control);
  const Communicator world(MPI_Comm_c2f(MPI_COMM_WORLD));
  const int status = agree_on_outcome(control, world, find_failure(job, world));
  MPI_Finalize();
  return status;
}

}  // namespace halocline::mpi
