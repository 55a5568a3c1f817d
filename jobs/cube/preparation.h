#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/archive.h"
#include "decomposition/grid/observations.h"
#include "jobs/input.h"
#include "prepare/screened_cube.h"

namespace halocline::jobs {

/// The options of every command that runs a gap filler.
struct PreparationOptions {
  InputOptions input;
  std::string transform = "auto";
  /// Each is `FILES[#VAR]`.
  std::vector<std::string> sensors;
  std::vector<std::string> covariates;
  /// Whether each date is screened by the dates up to it alone.
  bool causal = false;

  /// Every file that is read, so that no output replaces one.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

/// The first input as it was read, and all inputs as methods see them. They share one domain.
struct PreprocessedInput {
  io::Cube cube;
  ValueSpace space;
  /// Without the outliers and the suspects of the screening.
  Observations observations;
  /// The same with the first input's suspects: what errors are scored against.
  Observations accepted;
  CellList outliers;
  /// The names of the variables of `observations.covariates()`.
  std::vector<std::string> covariate_names;
  /// What a saved model must repeat, but for the water: the grid, the variable, the transform and the calibration.
  Archive record;
};

/// Reads the inputs, brings them to one grid, and calibrates the sensors. Given the `record` of an earlier run, it
/// follows that, and refuses inputs that do not match it. Collective.
PreprocessedInput prepare(const mpi::Communicator& world, const PreparationOptions& options,
                          const std::filesystem::path& output, const Archive* record = nullptr);

}  // namespace halocline::jobs
