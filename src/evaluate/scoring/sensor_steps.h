#pragma once

#include <span>
#include <vector>

#include "decomposition/grid/observations.h"
#include "evaluate/scoring/metrics.h"

namespace halocline {

/// A jump in the level of the estimates where one of the further sensors starts or ends.
struct SensorStep {
  /// Among `Observations::sensors()`.
  Index sensor;
  bool starts;
  /// The sensor's first date, or the one after its last.
  Index date;
  /// With its 95% confidence interval.
  double size;
  double low;
  double high;
};

/// Takes one method's errors by date, with all sensors and with the first alone. A step is the change in the mean
/// difference of the two, from the 90 dates before to the 90 after. Taking the difference removes the sea's own change.
std::vector<SensorStep> sensor_steps(const Observations& observations, std::span<const ErrorSums> with_all,
                                     std::span<const ErrorSums> with_one, Random random);

}  // namespace halocline
