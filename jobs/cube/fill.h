#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/checkpoint/checkpoint_directory.h"
#include "io/output/cube_writer.h"
#include "jobs/cube/model_configuration.h"
#include "jobs/cube/preparation.h"

namespace halocline::jobs {

struct FillOptions {
  PreparationOptions preparation;
  ModelOptions configuration;
  std::filesystem::path output;
  io::Format format = io::Format::netcdf4;
  io::ChunkOptions chunks;
  io::CheckpointOptions checkpoints;
  /// The share of the true values that the intervals should hold.
  double level = 0.9;
  bool intervals = true;
  /// `FIRST/LAST`. Empty for all dates.
  std::string write_time;
  /// In days. Longer runs of a pixel's missing dates stay empty.
  std::optional<double> max_gap;
  /// Whether an output that exists keeps the dates that are not written.
  bool append = false;
  /// Each is empty for none.
  std::filesystem::path model;
  std::filesystem::path save_model;
  std::filesystem::path eofs;
  /// For the output's history.
  std::string command;
};

/// Collective.
void fill(const mpi::Communicator& world, const FillOptions& options);

}  // namespace halocline::jobs
