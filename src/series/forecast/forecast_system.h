#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "series/forecast/forecaster.h"

namespace halocline::series {

struct ForecastDesign {
  /// Each is `persistence`, a regressor, or several joined by `+`. Of these the best on the days of training is chosen.
  std::vector<std::string> models;
  ModelSettings settings = forecast_settings();
  Index runs = 0;
  std::string change = "auto";
  /// `linear`, `last` or `lstm`.
  std::string impute = "linear";
  std::vector<Index> leads;
};

/// The names as they are spelt here, each once. None gives the default ones.
std::vector<std::string> checked_forecast_models(std::span<const std::string> names);

/// One station's target and other variables, under no station's name, and the series of stations that lack the target.
/// `station` may be empty if only one has it.
Record get_one_station(Record record, const std::string& station);
/// Without the inputs that do not vary up to that step.
Panel with_useful_inputs(Panel panel, Index last_step);

/// The models at one lead.
struct LeadComparison {
  Index lead;
  /// The steps that they learned to forecast.
  std::vector<Index> days;
  /// The chosen one is first, and persistence is among them.
  std::vector<Forecaster> models;
};

/// All that is fitted: how a change is measured, how inputs are imputed, and the models at each lead.
class ForecastSystem {
 public:
  /// Learns from the panel up to `last_step`, and from nothing later. With `left_out`, it never sees that channel as an
  /// input. Collective.
  ForecastSystem(const mpi::Communicator& world, const Panel& panel, const ForecastDesign& design, Index last_step,
                 Random random, Index left_out = -1);
  explicit ForecastSystem(const Archive& archive);
  /// Only the chosen models and persistence.
  [[nodiscard]] Archive saved() const;

  [[nodiscard]] const std::vector<LeadComparison>& lead_comparisons() const { return lead_comparisons_; }
  /// In days since 1970.
  [[nodiscard]] Index last_trained_day() const { return last_trained_day_; }
  [[nodiscard]] const Change& change() const { return change_; }

  [[nodiscard]] History history(const Panel& panel) const { return {panel, change_, left_out_}; }
  /// Those of every origin from the last day of training, or the panel's first, to `last_origin`.
  [[nodiscard]] std::vector<Window> windows(const History& history, Index last_origin, Outage outage = {}) const;

 private:
  [[nodiscard]] Imputation imputation(const History& history) const;

  Change change_;
  Index last_trained_day_;
  Index left_out_ = -1;
  bool toward_next_;
  std::optional<ChangeModel> imputer_;
  std::vector<LeadComparison> lead_comparisons_;
};

}  // namespace halocline::series
