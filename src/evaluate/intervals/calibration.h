#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "evaluate/intervals/error_scale.h"
#include "evaluate/intervals/scale_factors.h"
#include "evaluate/intervals/smearing.h"

namespace halocline {

/// Split conformal prediction: an interval is a multiple of the expected error, and the multiple is a quantile of
/// errors that were measured in units of it.
struct Calibration {
  /// The level whose half-widths set the means, so that `--level` does not change them.
  static constexpr double kSmearingLevel = 0.9;
  static constexpr std::size_t kKinds = kGapKindNames.size();

  ErrorScale scale;
  ScaleFactors factors;
  /// In pixels. The default is that of version 1.
  Index region_side = 256;
  Smearing smearing;
  /// The RMSE of the further sensors against the first, in transformed units.
  float sensor_rmse = 0;
  /// Ascending, for each kind of gap in each half of the hidden dates. Each half is scored by a scale fitted to the
  /// other.
  std::array<std::array<std::vector<float>, 2>, kKinds> scores;
  float furthest_measured = std::numeric_limits<float>::max();
  /// Without coverages, which depend on the level.
  HoldOut hold_out;

  /// `residuals` are in the order of their keys, and `fitted` is the scale of them all. `log_base` is as in
  /// `fit_with_intervals`.
  static Calibration of(std::span<const Residual> residuals, const ErrorScale& fitted, Index regions, double log_base);
  static Calibration load(const Archive& archive);
  void save(Archive& archive) const;

  /// The half-width of an interval, in units of the scale.
  [[nodiscard]] float conformal_quantile(GapKind kind, double level) const;
  /// The hold-out errors under clouds, over the half-widths of their 90% intervals.
  [[nodiscard]] std::vector<float> compute_unit_errors() const;
  /// The share of each half that the other half's intervals hold.
  [[nodiscard]] double coverage(GapKind kind, double level) const;
};

}  // namespace halocline
