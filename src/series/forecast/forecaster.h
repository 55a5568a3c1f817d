#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "series/forecast/change_model.h"

namespace halocline::series {

constexpr std::string_view kPersistence = "persistence";

/// One for each day asked for.
struct Forecasts {
  std::vector<float> values;
  std::vector<float> lower;
  std::vector<float> upper;
};

/// Forecasts at one lead, as the mean change of its members. With none it is persistence.
class Forecaster {
 public:
  using Members = std::vector<std::shared_ptr<const ChangeModel>>;

  /// The members were fitted to these lessons.
  Forecaster(std::string name, Index lead, Members members, const History& history,
             const TrainingWindows& training_windows);
  explicit Forecaster(const Archive& archive);
  [[nodiscard]] Archive saved() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Index lead() const { return lead_; }
  /// Its forecasts for the lessons, by runs that did not see them. Empty once it is saved.
  [[nodiscard]] const std::vector<float>& held_out() const { return held_out_; }

  /// The windows are of successive days after those of training. An interval rests on the last year of errors that
  /// were known at its origin, so it follows a series that grows calmer or wilder.
  [[nodiscard]] Forecasts forecast(const History& history, std::span<const Window> windows) const;

 private:
  [[nodiscard]] float spread(const History& history, const Window& window) const;

  std::string name_;
  Index lead_;
  Members members_;
  float typical_volatility_ = 0;
  /// The latest, in units of their spread.
  std::vector<float> errors_;
  std::vector<float> held_out_;
};

}  // namespace halocline::series
