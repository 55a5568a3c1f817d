#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/archive.h"
#include "prepare/sensor_fit.h"

namespace halocline {

/// Maps one sensor's transformed values to another's: a line, plus a penalised bilinear spline in season and value.
struct SensorCalibration {
  SensorFit line;
  /// The value knots are `first_knot + i * knot_spacing`, in the units of the line's result.
  double first_knot = 0;
  double knot_spacing = 1;
  /// For each season knot, one for each value knot. Empty in a version 1 model, which has the line alone.
  std::vector<double> corrections;

  /// Empty if they share too few cells. Collective.
  static std::optional<SensorCalibration> fit(const Observations& sensor, const Observations& reference);
  static SensorCalibration load(const Archive& archive, const std::string& name);
  void save(Archive& archive, const std::string& name) const;

  /// Collective.
  [[nodiscard]] Observations apply(const Observations& sensor) const;
  [[nodiscard]] std::string describe() const;
};

}  // namespace halocline
