#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "jobs/input.h"
#include "prepare/summary.h"

namespace halocline::jobs {

struct SummarizeOptions {
  InputOptions input;
  /// Its ending chooses: regional series for .csv, GeoTIFF maps for .tif, and otherwise netCDF maps.
  std::filesystem::path output;
  io::Period period = io::Period::month;
  Statistic statistic = Statistic::mean;
  /// Also report how often, and over what area, values lie below this.
  std::optional<double> below;
  /// Polygons, as `FILE[#LAYER]`. Empty for one series of all the water.
  std::string regions;
  std::string region_name;
  /// For the output's history.
  std::string command;
};

/// Collective.
void summarize(const mpi::Communicator& world, const SummarizeOptions& options);

}  // namespace halocline::jobs
