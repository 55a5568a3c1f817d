#pragma once

#include <filesystem>
#include <string>

#include "decomposition/memory/resources.h"
#include "io/netcdf/netcdf_file.h"
#include "prepare/generated_sea.h"

namespace halocline::jobs {

struct SynthOptions {
  SeaShape shape;
  std::filesystem::path output;
  /// For the same sea without clouds. Empty for none.
  std::filesystem::path truth;
  io::Format format = io::Format::netcdf4;
  Index seed = 1;
  /// The dates before this one are left out of the files.
  Index first_date = 0;
  Limits limits;
  std::string command;
};

/// Collective.
void synth(const mpi::Communicator& world, const SynthOptions& options);

}  // namespace halocline::jobs
