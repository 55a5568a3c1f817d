#include "jobs/series/forecast_trials.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <span>
#include <string>

#include "core/field.h"
#include "core/log.h"
#include "core/text.h"

namespace halocline::jobs {
namespace {

/// A gap further from the edge than this changes little.
constexpr Index kFurthestOffset = 3;

void add_day(const series::Panel& panel, Index step, report::SeriesTrial& trial) {
  trial.days.push_back(panel.days_at(step));
  trial.observed.push_back(step < panel.steps ? panel.channels.front().values[step] : kMissing);
}

void add_last(const series::Forecasts& forecasts, Index count, report::Answers& answers) {
  answers.values.insert(answers.values.end(), forecasts.values.end() - count, forecasts.values.end());
  answers.lower.insert(answers.lower.end(), forecasts.lower.end() - count, forecasts.lower.end());
  answers.upper.insert(answers.upper.end(), forecasts.upper.end() - count, forecasts.upper.end());
}

/// Each model forecasts from these windows.
report::SeriesTrial trial_from(const series::History& history, std::span<const series::Window> windows,
                               const series::LeadComparison& comparison, Index first_step) {
  report::SeriesTrial trial;
  for (Index step = first_step; step < history.panel().steps; ++step) add_day(history.panel(), step, trial);
  for (const series::Forecaster& model : comparison.models)
    add_last(model.forecast(history, windows), std::ssize(trial.days), trial.models.emplace_back(model.name()));
  return trial;
}

report::Experiment gap_experiment(const series::Panel& panel, const series::ForecastSystem& system, Index first_step,
                                  series::Outage outage) {
  series::LeadComparison comparison = system.lead_comparisons().back();
  std::erase_if(comparison.models, [chosen = comparison.models.front().name()](const series::Forecaster& model) {
    return model.name() != chosen && model.name() != series::kPersistence;
  });
  const series::History history = system.history(panel);
  const std::vector<series::Window> windows = system.windows(history, panel.steps - 1 - comparison.lead, outage);
  std::vector<float> truths;
  std::vector<float> imputed;
  for (const series::Window& window : windows) {
    for (Index back = outage.offset; back < outage.offset + outage.days && back <= window.origin; ++back) {
      const float truth = panel.channels.front().values[window.origin - back];
      if (std::isnan(truth)) continue;
      truths.push_back(truth);
      imputed.push_back(window.back(back));
    }
  }
  return {outage.days == 0     ? "complete"
          : outage.offset == 0 ? "edge gap"
                               : "inner gap",
          outage.days == 0 ? "" : panel.channels.front().name(),
          outage.days,
          outage.offset,
          TableScores::of(truths, imputed).rmse,
          trial_from(history, windows, comparison, first_step)};
}

}  // namespace

report::SeriesTrial training_trial(const series::Panel& panel, const series::LeadComparison& comparison) {
  report::SeriesTrial trial;
  for (const Index step : comparison.days) add_day(panel, step, trial);
  for (const series::Forecaster& model : comparison.models) trial.models.push_back({model.name(), model.held_out()});
  return trial;
}

report::SeriesTrial back_test(const series::Panel& panel, const series::ForecastSystem& system, Index first_step) {
  const series::LeadComparison& comparison = system.lead_comparisons().back();
  const series::History history = system.history(panel);
  return trial_from(history, system.windows(history, panel.steps - 1 - comparison.lead), comparison, first_step);
}

report::SeriesTrial days_ahead(const series::Panel& panel, const series::ForecastSystem& system) {
  const series::History history = system.history(panel);
  const std::vector<series::Window> windows = system.windows(history, panel.steps - 1);
  std::vector<std::string> names;
  report::SeriesTrial trial{.models = {{}, {std::string(series::kPersistence)}}};
  for (const series::LeadComparison& comparison : system.lead_comparisons()) {
    add_day(panel, panel.steps - 1 + comparison.lead, trial);
    add_last(comparison.models.front().forecast(history, windows), 1, trial.models.front());
    add_last(std::ranges::find(comparison.models, series::kPersistence, &series::Forecaster::name)
                 ->forecast(history, windows),
             1, trial.models.back());
    if (!std::ranges::contains(names, comparison.models.front().name()))
      names.push_back(comparison.models.front().name());
  }
  trial.models.front().name = joined(names, " or ");
  if (trial.models.front().name == series::kPersistence) trial.models.pop_back();
  return trial;
}

std::vector<report::Experiment> run_experiments(const mpi::Communicator& world, const ForecastOptions& options,
                                                const series::Panel& panel, series::ForecastDesign design,
                                                const series::ForecastSystem& system, Index first_step) {
  std::vector<report::Experiment> experiments;
  if (options.gap_days.empty() && !options.leave_out) return experiments;
  experiments.push_back(gap_experiment(panel, system, first_step, {}));
  for (const Index days : std::set(options.gap_days.begin(), options.gap_days.end())) {
    for (Index offset = 0; offset <= kFurthestOffset; ++offset)
      experiments.push_back(gap_experiment(panel, system, first_step, {days, offset}));
  }
  if (!options.leave_out) return experiments;
  const Index lead = system.lead_comparisons().back().lead;
  design.models = {system.lead_comparisons().back().models.front().name()};
  Progress progress("leaving out", std::ssize(panel.channels));
  for (const auto& [channel, input] : std::views::enumerate(panel.channels)) {
    const series::ForecastSystem without(world, panel, design, first_step - lead, Random(options.seed), channel);
    // The skill stays that over a persistence which sees the target.
    report::SeriesTrial trial = experiments.front().trial;
    trial.models.insert(trial.models.begin(), back_test(panel, without, first_step).models.front());
    experiments.push_back({.kind = "left out", .input = input.name(), .trial = std::move(trial)});
    progress.advance();
  }
  return experiments;
}

}  // namespace halocline::jobs
