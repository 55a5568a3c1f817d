#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jobs/validation/test_set.h"

namespace halocline::jobs {

struct TuneOptions {
  PreparationOptions preparation;
  /// A directory.
  std::filesystem::path output;
  std::string method = "cloudboost";
  /// `KEY=VALUE`. These settings are not searched.
  std::vector<std::string> assignments;
  Index trials = 30;
  /// The test's cells, which the search never sees.
  TestMaskOptions masking;
  /// `FIRST/LAST`.
  std::string validation_time;
  Index seed = 1;
  std::string command;
};

/// Searches a method's settings, and writes the trials and the best of them. Collective.
void tune(const mpi::Communicator& world, const TuneOptions& options);

}  // namespace halocline::jobs
