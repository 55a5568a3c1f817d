#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "evaluate/scoring/comparison.h"
#include "report/pages/cube_sections.h"

namespace halocline::report {

/// The method that every other must beat.
constexpr std::string_view kBaseline = "climatology";

/// What `validate` found.
struct Validation {
  Subject subject;
  const TestSet* test_set;
  /// As in `hidden at random`.
  std::string masking;
  double level;
  /// The names of the further sensors.
  std::vector<std::string> sensors;
  /// The least error first.
  std::vector<MethodResult> results;
};

}  // namespace halocline::report
