#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "evaluate/scoring/scorecard.h"
#include "jobs/cube/methods.h"

namespace halocline::jobs {

struct TrialResult {
  Index number;
  Metrics metrics;
  double seconds;
};

/// Scores a method's settings on one exam. Each result is kept in a directory, under a name that stands for the data,
/// the settings and the seed, so that a search that was stopped goes on, and never takes another's results for its own.
class Trials {
 public:
  /// `identity` stands for the exam's data and how they were hidden. All calls are collective over the exam's ranks.
  Trials(TestSet test_set, std::string identity, const Method& method, Index seed, std::filesystem::path directory);

  /// Empty unless it has been run before.
  [[nodiscard]] std::optional<TrialResult> load_cached_result(Index number, const Settings& settings) const;
  [[nodiscard]] TrialResult run(Index number, const Settings& settings) const;

 private:
  [[nodiscard]] std::string describe(const Settings& settings) const;
  [[nodiscard]] std::filesystem::path file_for(const Settings& settings) const;

  TestSet test_set_;
  std::string identity_;
  const Method* method_;
  Index seed_;
  std::filesystem::path directory_;
};

}  // namespace halocline::jobs
