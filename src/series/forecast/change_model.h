#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "retrieve/models.h"
#include "series/forecast/history.h"

namespace halocline::series {

/// The regressors' settings for forecasts, with the buoy study's network as `lstm`.
ModelSettings forecast_settings();

/// Windows, and the change that followed each.
struct TrainingWindows {
  /// For every observed day up to `last_day` that has an observation `lead` or more days before it.
  static TrainingWindows of(const History& history, const Imputation& imputation, Index lead, Index last_day);

  std::vector<Window> windows;
  std::vector<float> changes;
  /// The mean of their `History::volatility`.
  float typical_volatility = 0;
};

/// The mean of several runs of one regressor. Each leaves out a fifth of the record, in one piece.
class ChangeModel {
 public:
  /// `runs` of 0 is 10 for a network on sequences, and 5 otherwise. Collective.
  ChangeModel(const mpi::Communicator& world, std::string kind, const ModelSettings& settings, Index runs,
              const History& history, const TrainingWindows& training_windows, Random random);
  explicit ChangeModel(const Archive& archive);
  [[nodiscard]] Archive saved() const;

  [[nodiscard]] std::vector<float> predict(const History& history, std::span<const Window> windows) const;
  /// For each lesson, from the runs that did not see it. Empty once it is saved.
  [[nodiscard]] const std::vector<float>& held_out() const { return held_out_; }

 private:
  [[nodiscard]] Table features(const History& history, std::span<const Window> windows) const;
  /// The size of change to expect after a window. The regressor learns in this unit, so calm spells count as much as
  /// wild.
  [[nodiscard]] float unit(const History& history, const Window& window) const;
  [[nodiscard]] std::vector<float> bounded_prediction(const Predictor& run, const Table& rows) const;

  std::string kind_;
  Index steps_ = 0;
  float typical_volatility_ = 0;
  /// No change beyond these is learned or forecast.
  std::vector<float> bounds_;
  std::vector<std::unique_ptr<const Predictor>> runs_;
  std::vector<float> held_out_;
};

}  // namespace halocline::series
