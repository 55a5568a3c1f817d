#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "evaluate/gap_filler.h"
#include "fill/dineof/eofs.h"
#include "fill/dineof/mode_search.h"

namespace halocline {

/// What the settings fix for every decomposition.
struct DineofRecipe {
  Schedule schedule;
  Index numit = 3;
  bool normalise = true;
  double coverage = 0;

  /// The target first, and then its covariates.
  static std::vector<Observations> get_variables(const Observations& observations);
  /// Collective.
  [[nodiscard]] MatrixLayout layout(std::span<const Observations> variables) const;
  /// Time is counted in the smallest step of the cube.
  [[nodiscard]] TimeFilter filter(const MatrixLayout& layout, double alpha) const;
};

/// A number of modes and a strength of the filter, with their cross-validation error in the target's units.
struct DineofTrial {
  Index modes;
  double alpha;
  double error;
};

/// The chosen modes and filter. A sweep decomposes the observations that it is given, so nothing else of the fitted
/// ones reaches an estimate.
class DineofModel final : public FillModel {
 public:
  struct Decomposition {
    Eofs eofs;
    Stage last_stage;
    /// Every singular value, from the exact solver.
    std::vector<double> spectrum;
  };

  /// Keeps the decomposition of `fitted`, if there are any, for when they are swept. Collective.
  DineofModel(const DineofRecipe& recipe, DineofTrial chosen, std::vector<DineofTrial> trials,
              const Observations* fitted);
  static std::unique_ptr<const FillModel> load(const DineofRecipe& recipe, const Archive& archive);

  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override;
  void save(Archive& archive) const override;

  /// Collective.
  [[nodiscard]] std::shared_ptr<const Decomposition> decompose(const Observations& observations) const;
  [[nodiscard]] const DineofTrial& chosen() const { return chosen_; }
  /// Empty when the settings left nothing to choose.
  [[nodiscard]] const std::vector<DineofTrial>& trials() const { return trials_; }

 private:
  DineofRecipe recipe_;
  DineofTrial chosen_;
  std::vector<DineofTrial> trials_;
  std::shared_ptr<const Decomposition> fitted_;
  std::uint64_t fitted_digest_ = 0;
};

}  // namespace halocline
