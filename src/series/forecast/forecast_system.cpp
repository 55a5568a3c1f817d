#include "series/forecast/forecast_system.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "core/error.h"
#include "core/log.h"
#include "core/stored_numbers.h"
#include "core/text.h"
#include "series/gapfill/station_models.h"

namespace halocline::series {
namespace {

constexpr Index kMinTrainingWindows = 5;
constexpr Index kMinToLearn = 40;

Index get_first_day(const Panel& panel) { return std::llround(panel.days_at(0)); }

/// In the scale of the changes, where no few blooms decide it.
double held_out_error(const Forecaster& model, const History& history, std::span<const Index> days) {
  double squares = 0;
  for (const auto [day, value] : std::views::zip(days, model.held_out()))
    squares += std::pow(
        history.change().level(value) - history.change().level(history.panel().channels.front().values[day]), 2);
  return squares;
}

LeadComparison cross_validate_models(const mpi::Communicator& world, const ForecastDesign& design, Index lead,
                                     const History& history, const TrainingWindows& training_windows, Random random) {
  LeadComparison comparison{lead};
  for (const Window& window : training_windows.windows) comparison.days.push_back(window.origin + lead);
  const bool learns = std::ssize(comparison.days) >= kMinToLearn;
  if (!learns) log_info("{} days are too few to learn from, so the forecast is persistence", comparison.days.size());
  std::map<std::string, std::shared_ptr<const ChangeModel>> fitted;
  for (const std::string& name : learns ? design.models : std::vector<std::string>()) {
    Forecaster::Members members;
    for (const std::string& kind : split(name == kPersistence ? "" : name, "+")) {
      if (!fitted.contains(kind))
        fitted[kind] =
            std::make_shared<ChangeModel>(world, kind, design.settings, design.runs, history, training_windows, random);
      members.push_back(fitted[kind]);
    }
    comparison.models.emplace_back(name, lead, std::move(members), history, training_windows);
  }
  std::ranges::stable_sort(comparison.models, {}, [&](const Forecaster& model) {
    return std::fmin(held_out_error(model, history, comparison.days), HUGE_VAL);
  });
  if (!std::ranges::contains(comparison.models, kPersistence, &Forecaster::name))
    comparison.models.emplace_back(std::string(kPersistence), lead, Forecaster::Members(), history, training_windows);
  return comparison;
}

}  // namespace

std::vector<std::string> checked_forecast_models(std::span<const std::string> names) {
  if (names.empty())
    return {std::string(kPersistence), "linear", "xgboost", "xgboost+extra-trees", "linear+xgboost+extra-trees"};
  std::vector<std::string> checked;
  for (const std::string& name : names) {
    std::vector<std::string> kinds = split(name, "+");
    const std::vector<std::string> others(kinds.size() > 1 ? 0 : 1, std::string(kPersistence));
    if (kinds.empty()) kinds.push_back(name);
    for (std::string& kind : kinds) kind = checked_model_name(kind, others);
    if (!std::ranges::contains(checked, joined(kinds, "+"))) checked.push_back(joined(kinds, "+"));
  }
  return checked;
}

Record get_one_station(Record record, const std::string& station) {
  std::vector<std::string> stations;
  for (const Series& series : record.series | std::views::take(record.targets)) stations.push_back(series.station);
  const std::string variable = record.series.front().variable;
  if (station.empty() && stations.size() > 1) {
    stations.resize(std::min<std::size_t>(stations.size(), 20));
    fail("{} stations have '{}'; name one with --station: {}", record.targets, variable, joined(stations));
  }
  const auto found = station.empty() ? stations.begin() : std::ranges::find(stations, lowercase(station), lowercase);
  if (found == stations.end())
    fail("--station: no station '{}' has '{}'; {}", station, variable, suggestion(station, stations));
  std::erase_if(record.series, [&](const Series& series) {
    return series.station != *found && std::ranges::contains(stations, series.station);
  });
  for (Series& series : record.series) {
    if (series.station == *found) series.station.clear();
  }
  record.targets = 1;
  return record;
}

Panel with_useful_inputs(Panel panel, Index last_step) {
  const auto constant = [&](const Channel& channel) {
    const auto values = channel.values | std::views::take(std::max<Index>(0, last_step + 1));
    return !(std::ranges::fold_left(values, HUGE_VALF, std::fminf) <
             std::ranges::fold_left(values, -HUGE_VALF, std::fmaxf));
  };
  panel.channels.erase(std::remove_if(panel.channels.begin() + 1, panel.channels.end(), constant),
                       panel.channels.end());
  return panel;
}

ForecastSystem::ForecastSystem(const mpi::Communicator& world, const Panel& panel, const ForecastDesign& design,
                               Index last_step, Random random, Index left_out)
    : change_(design.change,
              std::span(panel.channels.front().values).first(std::clamp<Index>(last_step + 1, 0, panel.steps))),
      last_trained_day_(get_first_day(panel) + last_step),
      left_out_(left_out),
      toward_next_(design.impute != "last") {
  const History past = history(panel);
  if (design.impute == "lstm" && left_out != 0) {
    const TrainingWindows training_windows = TrainingWindows::of(past, {}, 1, last_step);
    if (std::ssize(training_windows.changes) >= kMinToLearn)
      imputer_.emplace(world, "lstm", design.settings, design.runs, past, training_windows, random.branch(0));
  }
  for (const Index lead : design.leads) {
    const TrainingWindows training_windows = TrainingWindows::of(past, imputation(past), lead, last_step);
    if (std::ssize(training_windows.changes) < kMinTrainingWindows) {
      fail("up to {}, '{}' has {} days to learn a {}-day forecast from, and at least {} are needed",
           get_date(last_trained_day_), panel.channels.front().variable, training_windows.changes.size(), lead,
           kMinTrainingWindows);
    }
    lead_comparisons_.push_back(
        cross_validate_models(world, design, lead, past, training_windows, random.branch(lead)));
  }
}

Imputation ForecastSystem::imputation(const History& history) const {
  if (!imputer_) return {toward_next_};
  return {toward_next_, [this, &history, imputer = &*imputer_](std::span<const Window> windows) {
            std::vector<float> values = imputer->predict(history, windows);
            for (const auto [value, window] : std::views::zip(values, windows))
              value = change_.after(window.back(0), value);
            return values;
          }};
}

std::vector<Window> ForecastSystem::windows(const History& history, Index last_origin, Outage outage) const {
  std::vector<Index> origins;
  for (Index origin = std::clamp<Index>(last_trained_day_ - get_first_day(history.panel()), 0, last_origin);
       origin <= last_origin; ++origin)
    origins.push_back(origin);
  return history.windows(origins, imputation(history), outage);
}

Archive ForecastSystem::saved() const {
  Archive archive;
  archive.put_part("change", change_.saved());
  archive.put_number("last_day", static_cast<double>(last_trained_day_));
  archive.put_number("toward_next", toward_next_ ? 1 : 0);
  if (imputer_) archive.put_part("imputer", imputer_->saved());
  for (const auto& [number, comparison] : std::views::enumerate(lead_comparisons_)) {
    archive.put_part(std::format("leads/{}/chosen", number), comparison.models.front().saved());
    archive.put_part(std::format("leads/{}/persistence", number),
                     std::ranges::find(comparison.models, kPersistence, &Forecaster::name)->saved());
  }
  return archive;
}

ForecastSystem::ForecastSystem(const Archive& archive)
    : change_(archive.part("change")),
      last_trained_day_(stored_index(archive, "last_day")),
      toward_next_(archive.number("toward_next") != 0) {
  if (archive.has("imputer/kind")) imputer_.emplace(archive.part("imputer"));
  while (archive.has(std::format("leads/{}/chosen/name", lead_comparisons_.size()))) {
    const Archive part = archive.part(std::format("leads/{}", lead_comparisons_.size()));
    const Forecaster chosen(part.part("chosen"));
    lead_comparisons_.push_back({.lead = chosen.lead(), .models = {chosen}});
    if (chosen.name() != kPersistence) lead_comparisons_.back().models.emplace_back(part.part("persistence"));
  }
  Archive::require(!lead_comparisons_.empty(), "leads");
}

}  // namespace halocline::series
