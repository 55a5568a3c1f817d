#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "decomposition/memory/resources.h"
#include "mpi/communicator.h"
#include "series/input/request.h"

namespace halocline::jobs {

struct StationsOptions {
  series::SeriesRequest reading;
  /// The stations to fill. Empty for all.
  std::vector<std::string> targets;
  /// Every station gets rows for the period of all.
  bool whole_span = false;
  /// Of several, the best on hidden gaps fills. Empty for the default.
  std::vector<std::string> models;
  std::vector<std::string> assignments;
  bool best_subset = true;
  /// The comparison hides single values, and not gaps.
  bool random_split = false;
  /// An empty path puts it beside the output.
  std::optional<std::filesystem::path> report;
  std::filesystem::path model;
  std::filesystem::path save_model;
  Index seed = 0;
  Limits limits;
  std::filesystem::path output;
  std::string command;
};

/// Fills the gaps in the series of stations. Collective.
void stations(const mpi::Communicator& world, const StationsOptions& options);

}  // namespace halocline::jobs
