#pragma once

#include <array>
#include <span>
#include <string>

#include "core/phases.h"
#include "report/pages/page.h"

namespace halocline::report {

/// One timed fill. Bytes and memory are those of the rank with the most, and the phases' times are means.
struct ScalingRun {
  Index ranks = 1;
  Index threads = 1;
  std::array<Index, 3> shape{};
  double seconds = 0;
  /// The longest time that a rank worked, without its waits, over the mean.
  double imbalance = 1;
  Index bytes_sent = 0;
  Index peak_memory = 0;
  PhaseCosts phases{};
};

Page scaling_page(const std::string& method, std::span<const ScalingRun> strong, std::span<const ScalingRun> weak);

}  // namespace halocline::report
