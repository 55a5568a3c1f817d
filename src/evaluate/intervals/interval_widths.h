#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "decomposition/grid/slabs.h"
#include "evaluate/intervals/calibration.h"
#include "evaluate/intervals/error_predictors.h"

namespace halocline {

/// Applies a calibration to the estimates of one sweep.
class IntervalWidths {
 public:
  /// `calibration` and `observations` must outlive this. Collective.
  IntervalWidths(const Calibration& calibration, const Observations& observations, double level, double log_base);
  IntervalWidths(const IntervalWidths&) = delete;
  IntervalWidths& operator=(const IntervalWidths&) = delete;
  ~IntervalWidths() = default;

  /// Slabs ascend. Sets `extrapolated` where a cell is further from data than those that were measured. Collective.
  void compute(Slab dates, const Field<float>& estimates, Field<std::uint8_t>& extrapolated);

  [[nodiscard]] const Field<float>& get_half_widths() const { return half_widths_; }
  /// Only with a `log_base` above 0.
  [[nodiscard]] const Field<float>& get_mean_shifts() const { return mean_shifts_; }

 private:
  void add_sensor_variance(Index date);

  const Calibration* calibration_;
  ErrorPredictors predictors_;
  /// With further sensors: the first sensor alone, and its difficulty.
  std::optional<Observations> first_sensor_;
  std::optional<ErrorPredictors> first_sensor_predictors_;
  std::vector<float> block_factors_;
  /// For each kind of gap: at the requested level, and at `Calibration::kSmearingLevel`.
  std::array<float, Calibration::kKinds> conformal_quantiles_{};
  std::array<float, Calibration::kKinds> smearing_quantiles_{};
  std::optional<PiecewiseLinear> smearing_;
  Field<float> scales_;
  Field<float> first_sensor_scales_;
  Field<float> local_scales_;
  Field<float> half_widths_;
  Field<float> mean_shifts_;
};

}  // namespace halocline
