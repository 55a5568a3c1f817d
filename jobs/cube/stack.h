#pragma once

#include <filesystem>
#include <string>

#include "io/netcdf/netcdf_file.h"
#include "jobs/input.h"

namespace halocline::jobs {

struct StackOptions {
  InputOptions input;
  std::filesystem::path output;
  io::Format format = io::Format::netcdf4;
  /// For the output's history.
  std::string command;
};

/// Joins files into one cube, cut and screened but not filled. Collective.
void stack(const mpi::Communicator& world, const StackOptions& options);

}  // namespace halocline::jobs
