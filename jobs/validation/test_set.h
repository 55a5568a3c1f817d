#pragma once

#include <optional>
#include <string>

#include "evaluate/scoring/scorecard.h"
#include "jobs/cube/preparation.h"

namespace halocline::jobs {

/// Which observations are the test's. `tune` takes the same options as `validate`, to keep clear of them.
struct TestMaskOptions {
  /// `clouds`, `share`, `dates` or `period`.
  std::string hide = "clouds";
  std::optional<double> share;
  /// `FIRST/LAST`.
  std::string test_time;
};

SplitDesign make_design(const TestMaskOptions& options, const TimeAxis& time);

/// The test's cells for a seed. Collective.
ValidationSplit test_split(const Observations& observations, const SplitDesign& design, Index seed);

/// Its physical values keep within the variable's range, as those of `fill` do. Collective.
TestSet make_test_set(const PreprocessedInput& preprocessed, ValidationSplit split);

/// As in `hidden under the clouds of other dates`.
std::string describe(const SplitDesign& design, const TimeAxis& time);

}  // namespace halocline::jobs
