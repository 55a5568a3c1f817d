#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "decomposition/memory/resources.h"
#include "mpi/communicator.h"
#include "series/input/request.h"

namespace halocline::jobs {

struct ForecastOptions {
  series::SeriesRequest reading = {.one_station = true, .daily = true, .causal = true};
  /// Needed only if several have the target.
  std::string station;
  /// In days. By default 1, or a saved model's.
  std::optional<Index> horizon;
  /// In days since 1970. Without it, the days after the record are forecast.
  std::optional<Index> test_from;
  std::vector<std::string> models;
  std::vector<std::string> assignments;
  Index runs = 0;
  std::string change = "auto";
  std::string impute = "linear";
  /// The lengths of the gaps to try in the test.
  std::vector<Index> gap_days;
  bool leave_out = false;
  std::optional<double> threshold;
  std::filesystem::path model;
  Index seed = 0;
  Limits limits;
  std::filesystem::path output;
  std::string command;
};

/// Forecasts the daily means of one station. Collective.
void forecast(const mpi::Communicator& world, const ForecastOptions& options);

}  // namespace halocline::jobs
