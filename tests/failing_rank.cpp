// Every rank but the first fails, while the first waits for them in a sum.

#include "core/error.h"
#include "mpi/session.h"

int main() {
  return halocline::mpi::run_job([](const halocline::mpi::Communicator& world) {
    if (!world.is_root()) halocline::fail("rank {} gave up", world.rank());
    std::ignore = world.sum(1);
  });
}
