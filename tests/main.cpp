#include <gtest/gtest.h>

#include <cstdlib>

#include "core/parallel.h"
#include "mpi/session.h"
#include "support/world.h"

int main(int argc, char** argv) {
  GTEST_FLAG_SET(brief, halocline::mpi::launched_in_parallel());
  testing::InitGoogleTest(&argc, argv);
  return halocline::mpi::run_job([](const halocline::mpi::Communicator& world) {
    halocline::test::world() = world;
    halocline::set_thread_count(world.size() == 1 ? 2 : 1);
    if (RUN_ALL_TESTS() != 0) throw std::runtime_error("tests failed");
  });
}
