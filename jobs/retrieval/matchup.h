#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "decomposition/memory/resources.h"
#include "io/ingest/cube_request.h"
#include "io/table/table_reader.h"
#include "mpi/communicator.h"

namespace halocline::jobs {

struct MatchupOptions {
  std::filesystem::path samples;
  io::TableOptions table;
  /// `[NAME=]FILES[#VAR[@LEVEL]]`.
  std::vector<std::string> products;
  std::vector<std::string> sensors;
  /// Each is `VALUE` for all products, or `NAME=VALUE` for one.
  std::vector<std::string> lags;
  std::vector<std::string> lag_window;
  std::vector<std::string> tolerance;
  std::vector<std::string> window;
  std::vector<std::string> min_valid;
  std::vector<std::string> max_variation;
  std::vector<std::string> resolution;
  io::CubeRequest reading;
  Limits limits;
  std::filesystem::path output;
  std::string command;
};

/// Writes the samples with a column for each product and lag, and beside them the rules with what each lost.
void matchup(const mpi::Communicator& world, const MatchupOptions& options);

}  // namespace halocline::jobs
