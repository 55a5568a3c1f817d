#include "mpi/subgroup.h"

#include <mpi.h>

#include <chrono>
#include <thread>

namespace halocline::mpi {

void on_first_ranks(const Communicator& world, int ranks, const std::function<void(const Communicator&)>& job) {
  if (ranks == world.size()) return job(world);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_Comm_f2c(world.handle()), world.rank() < ranks ? 0 : MPI_UNDEFINED, 0, &group);
  if (group != MPI_COMM_NULL) {
    job(Communicator(MPI_Comm_c2f(group)));
    MPI_Comm_free(&group);
  }
  // A plain barrier would spin, and take time from the ranks that are being timed.
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_Comm_f2c(world.handle()), &barrier);
  for (int passed = 0; passed == 0; MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE))
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

}  // namespace halocline::mpi
