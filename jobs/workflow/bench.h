#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "decomposition/memory/resources.h"

namespace halocline::jobs {

struct BenchOptions {
  /// Dates, rows and columns: of the one cube of strong scaling, and of each rank's share in weak scaling.
  std::array<Index, 3> shape = {200, 500, 500};
  std::array<Index, 3> weak_shape = {200, 350, 350};
  std::string method = "cloudboost";
  Limits limits;
  std::filesystem::path output;
  std::string command;
};

/// Fills generated cubes on 1, 2, 4 and so on of the ranks, and on all. Writes bench.json and bench.html. Collective.
void bench(const mpi::Communicator& world, const BenchOptions& options);

}  // namespace halocline::jobs
