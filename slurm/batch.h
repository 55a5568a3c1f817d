#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "slurm/site.h"

namespace halocline::slurm {

/// What one job asks of Slurm.
struct Allocation {
  Index nodes = 1;
  Index ranks_per_node = 1;
  Index threads = 1;
  Index memory_per_node = 0;
  Index minutes = 60;

  [[nodiscard]] Index ranks() const { return nodes * ranks_per_node; }
};

/// Steps of a job file that do not depend on each other. Several make a job array.
struct Batch {
  /// Letters, digits and dashes.
  std::string name;
  /// Each step's number, and what to call it.
  std::vector<std::pair<Index, std::string>> steps;
  Allocation allocation;
};

/// It runs the steps with `program`, and requeues itself when it is stopped before they end.
std::string batch_script(const Site& site, const Batch& batch, const std::filesystem::path& program,
                         const std::filesystem::path& job_file);

/// Hands a script to `sbatch`, to start once the job `after` has succeeded, if one is named. Its logs go beside it.
/// Returns the new job's number.
std::string submit_script(const std::filesystem::path& script, const std::string& after);

}  // namespace halocline::slurm
