#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "fill/dineof/mode_search.h"
#include "fill/dineof/withheld_points.h"
#include "io/dineof/dineof_cube.h"
#include "io/dineof/dineof_init.h"

namespace halocline::jobs {

/// A dineof.init, checked as far as it can be without its data.
struct DineofPlan {
  explicit DineofPlan(const std::filesystem::path& path);

  /// One name for each variable.
  [[nodiscard]] std::span<const std::string> names(const std::string& key) const;
  /// Every file that is read, so that no output replaces one.
  [[nodiscard]] std::vector<std::filesystem::path> input_files() const;

  io::DineofInit init;
  Schedule schedule;
  double alpha;
  Index numit;
  bool keeps_observations;
  bool writes_eofs;
  bool normalises;
  std::filesystem::path directory;
};

/// What a dineof.init names, read and checked. Each list has an entry for each variable.
struct DineofInputs {
  /// Collective.
  DineofInputs(const mpi::Communicator& world, const Resources& resources, const DineofPlan& plan);

  std::vector<Observations> variables;
  /// The observations as they were decoded, where the results keep them.
  std::vector<std::vector<SpillableArray<double>>> exact;
  std::vector<io::ArrayDescription> descriptions;
  TimeFilter filter;
  std::vector<WithheldPoint> points;
};

}  // namespace halocline::jobs
