#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/archive.h"
#include "core/field.h"
#include "core/random.h"
#include "decomposition/grid/observations.h"
#include "evaluate/targets.h"

namespace halocline {

/// Gets a layer for each date of the slab, on this rank's tile. Only the target cells hold estimates. It is called on
/// all ranks, so it may be collective.
using SlabConsumer = std::function<void(Slab dates, const Field<float>& estimates)>;

/// The working space that a sweep leaves for its consumer.
constexpr MemoryNeeds kConsumerNeeds{.bytes = Index{8} << 20, .pixel_bytes = 24, .cell_bytes = 72};

struct Importance {
  std::string feature;
  /// Of the error that the trees remove.
  double share;
};

/// A fitted gap filler. It is immutable.
class FillModel {
 public:
  FillModel() = default;
  FillModel(const FillModel&) = delete;
  FillModel& operator=(const FillModel&) = delete;
  virtual ~FillModel() = default;

  /// Estimates the targets from `observations`, slab after slab. They need not be those it was fitted to. Collective.
  virtual void predict_slabs(const Observations& observations, const Targets& targets,
                             const SlabConsumer& consume) const = 0;

  /// Adds what `GapFiller::load` needs beyond the settings. It is the same on every rank.
  virtual void save(Archive& archive) const = 0;

  /// Empty for a method without features.
  [[nodiscard]] virtual std::vector<Importance> importance() const { return {}; }
  /// The method's own model, inside any wrappers.
  [[nodiscard]] virtual const FillModel& get_innermost() const { return *this; }
};

/// Cells whose values are kept from a method, to measure its errors on.
struct CalibrationSplit {
  /// All that the estimates may rest on.
  Observations visible;
  /// The same, with the dates of blackouts that are not asked for. A model that keeps no values may learn from them.
  Observations training_observations;
  Targets query_cells;
};

struct HoldoutPredictions {
  std::shared_ptr<const FillModel> model;
  /// What the estimates rest on: the visible observations, or most of them.
  Observations evidence;
  /// On the asked cells.
  Observations estimates;
};

class GapFiller {
 public:
  GapFiller() = default;
  GapFiller(const GapFiller&) = delete;
  GapFiller& operator=(const GapFiller&) = delete;
  virtual ~GapFiller() = default;

  /// Collective.
  [[nodiscard]] virtual std::unique_ptr<const FillModel> fit(const Observations& observations, Random random) const = 0;

  /// A saved model of a method with the same settings.
  [[nodiscard]] virtual std::unique_ptr<const FillModel> load(const Archive& archive) const = 0;

  /// Fits the model whose errors size the intervals. It may be a quicker one, if its errors are much the same.
  [[nodiscard]] virtual std::unique_ptr<const FillModel> fit_for_calibration(const Observations& observations,
                                                                             Random random) const {
    return fit(observations, random);
  }

  /// True if a model learns how to fill, and not the values themselves. The calibration split then serves for the fill
  /// as well.
  [[nodiscard]] virtual bool reuses_calibration_model() const { return false; }

  /// For a method that keeps its calibration split, and can answer it without a pass of its own over the cube.
  /// Collective.
  [[nodiscard]] virtual std::optional<HoldoutPredictions> fit_with_holdout(
      const CalibrationSplit& /*calibration_split*/, Random /*random*/) const {
    return std::nullopt;
  }
};

}  // namespace halocline
