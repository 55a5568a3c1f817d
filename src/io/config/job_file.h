#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/index.h"

namespace halocline::io {

/// A key with its value or list of values, as text. A table gives one of these for each `KEY=VALUE` in it.
struct JobEntry {
  /// With dashes for underscores, as on a command line.
  std::string key;
  std::vector<std::string> values;
  Index line = 0;
};

struct JobStep {
  JobEntry command;
  /// Empty where the step does not come once for each.
  std::string region;
  std::string period;
  /// The step's own entries, then its period's, its region's and the shared ones. A key's first layer counts.
  std::vector<std::vector<JobEntry>> layers;
};

/// The steps in order. One that says `{region}` or `{period}` comes once for each. An error names its line.
std::vector<JobStep> read_job_file(const std::filesystem::path& path);

}  // namespace halocline::io
