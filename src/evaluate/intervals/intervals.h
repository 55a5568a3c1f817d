#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "evaluate/gap_filler.h"

namespace halocline {

/// A gap on a date that has observations, a date that has none, or such a date far from any that has.
enum class GapKind : std::uint8_t { cloud, whole_date, blackout };
constexpr std::array<std::string_view, 3> kGapKindNames = {"cloud", "whole_date", "blackout"};

/// What was measured on observations that the model was not fitted to, in transformed units. NaN where none were.
struct HoldOut {
  struct Score {
    Index cells = 0;
    double rmse = kMissing;
    double coverage = kMissing;
    /// Of the cube's real gaps.
    double share_of_gaps = 0;
  };
  std::array<Score, kGapKindNames.size()> kinds;
  double rmse = kMissing;
  /// With hidden cells weighted to be as hard as the real gaps.
  double rmse_in_real_gaps = kMissing;
};

/// A layer for each date of a slab. Only the target cells hold anything.
struct BoundedEstimates {
  const Field<float>* values;
  /// The interval is the value plus and minus this. Null for a model without a calibration.
  const Field<float>* half_widths;
  /// 1 where a cell is further from data than any on which the error was measured.
  const Field<std::uint8_t>* extrapolated;
  /// The transformed mean less the transformed median. Null without a logarithm.
  const Field<float>* mean_shifts;
};
using BoundedConsumer = std::function<void(Slab dates, const BoundedEstimates& estimates)>;

struct Calibration;

/// A model with what sizes its intervals.
class CalibratedModel {
 public:
  CalibratedModel(std::shared_ptr<const FillModel> model, std::shared_ptr<const Calibration> calibration,
                  double log_base = 0)
      : model_(std::move(model)), calibration_(std::move(calibration)), log_base_(log_base) {}
  static CalibratedModel load(const GapFiller& filler, const Archive& archive, double log_base);

  [[nodiscard]] const FillModel& model() const { return *model_; }
  [[nodiscard]] bool has_intervals() const { return calibration_ != nullptr; }
  /// `level` is a share, such as 0.9.
  [[nodiscard]] HoldOut hold_out(double level) const;
  /// Collective.
  void predict_slabs(const Observations& observations, const Targets& targets, double level,
                     const BoundedConsumer& consume) const;
  void save(Archive& archive) const;

 private:
  std::shared_ptr<const FillModel> model_;
  std::shared_ptr<const Calibration> calibration_;
  double log_base_;
};

/// Fits a method, and measures its errors on observations that are kept from it. If the values are
/// logarithms, `log_base` is the natural logarithm of their base, and the model also gives means. Collective.
CalibratedModel fit_with_intervals(const GapFiller& filler, const Observations& observations, Random random,
                                   double log_base = 0);

}  // namespace halocline
