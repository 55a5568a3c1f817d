#pragma once

#include <filesystem>
#include <string>

#include "decomposition/memory/resources.h"

namespace halocline::jobs {

struct DineofOptions {
  std::filesystem::path init;
  Limits limits;
  /// For the outputs' history.
  std::string command;
};

/// Does what the Fortran DINEOF program does with a dineof.init. The first rank prints the search. Collective.
void run_dineof(const mpi::Communicator& world, const DineofOptions& options);

}  // namespace halocline::jobs
