#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "jobs/workflow/run.h"

namespace halocline::jobs {

/// The size and the time of change of each file, by its path.
using FileStates = std::map<std::string, std::string>;

/// A hidden file beside a step's output, that says from what settings and files the output was made.
class StepRecord {
 public:
  /// Looks at the files before the step runs. `step` must outlive this.
  explicit StepRecord(const Step& step);

  /// True if the step has finished before, and nothing that it read or wrote has changed since.
  [[nodiscard]] bool is_current() const;
  /// Call it when the step has finished.
  void save() const;

 private:
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] std::string describe(const FileStates& written) const;

  const Step* step_;
  FileStates inputs_;
  FileStates outputs_;
};

}  // namespace halocline::jobs
