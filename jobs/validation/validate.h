#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jobs/validation/test_set.h"

namespace halocline::jobs {

struct ValidateOptions {
  PreparationOptions preparation;
  /// A directory.
  std::filesystem::path output;
  std::vector<std::string> methods = {"cloudboost", "xgboost", "idw"};
  /// Each is `FILE[#METHOD]`.
  std::vector<std::string> settings_files;
  /// `[METHOD.]KEY=VALUE`.
  std::vector<std::string> assignments;
  TestMaskOptions masking;
  double level = 0.9;
  Index seed = 1;
  /// For the page's footer.
  std::string command;
};

/// Scores methods on the same hidden cells, and writes their metrics and a report. Collective.
void validate(const mpi::Communicator& world, const ValidateOptions& options);

}  // namespace halocline::jobs
