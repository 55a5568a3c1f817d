#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/index.h"

namespace halocline::slurm {

/// What a cluster offers and asks for. The defaults are those of the machine that this runs on.
struct Site {
  /// Each may be empty.
  std::string partition;
  std::string account;
  std::string qos;
  std::string constraint;
  std::vector<std::string> modules;
  /// For `srun --mpi`.
  std::string mpi = "pmix";
  Index cores_per_node = 1;
  Index memory_per_node = 0;
  Index max_nodes = 1;
  Index max_minutes = 1440;
  /// How long before its time limit a job is told to stop.
  Index warning_seconds = 120;

  /// Reads a TOML profile, unless the path is empty. An error names its line.
  static Site read(const std::filesystem::path& path);
};

}  // namespace halocline::slurm
