#pragma once

#include <optional>

#include "decomposition/grid/observations.h"

namespace halocline {

/// The line that turns one sensor's transformed values into another's.
struct SensorFit {
  double offset = 0;
  double slope = 1;
  /// The cells that both saw, and what the line leaves unexplained there.
  Index cells = 0;
  double rmse = 0;

  /// By least squares. Empty if they share too few cells. Collective.
  static std::optional<SensorFit> of(const Observations& sensor, const Observations& reference);
};

}  // namespace halocline
