#include "jobs/series/station_trial.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "core/log.h"
#include "series/gapfill/synthetic_gaps.h"

namespace halocline::jobs {
namespace {

/// As in the station study.
constexpr double kHiddenShare = 0.15;
constexpr Index kChartedStations = 12;

std::vector<report::Series> make_chart(const series::Panel& panel, const series::Channel& channel,
                                       std::span<const series::Estimate> estimates) {
  const std::vector<double> none(panel.steps, report::kNone);
  report::Series observed{"observed", none, {channel.values.begin(), channel.values.end()}};
  for (Index step = 0; step < panel.steps; ++step) observed.x[step] = panel.days_at(step);
  report::Series filled{"filled", observed.x, none, report::Stroke::solid, none, none};
  for (const auto [step, estimate] : std::views::zip(channel.requested, estimates)) {
    filled.y[step] = estimate.value;
    filled.lower[step] = estimate.lower;
    filled.upper[step] = estimate.upper;
  }
  return {observed, filled};
}

}  // namespace

report::SeriesSubject make_subject(const series::Record& record) {
  report::SeriesSubject subject{record.series.front().variable, record.units};
  for (const auto& [rule, values] : record.removed) subject.removed.emplace_back(rule, values);
  return subject;
}

void compare_models(const mpi::Communicator& world, const series::Panel& panel, std::span<const std::string> names,
                    const series::StationModels& models, Random random, report::StationResults& results) {
  const series::Panel hidden = (results.random_split ? series::with_hidden_values : series::with_hidden_gaps)(
      panel, kHiddenShare, random.branch(0));
  report::SeriesTrial& trial = results.trial;
  for (Index station = 0; station < panel.targets; ++station) {
    if (!panel.channels[station].chosen) continue;
    const Index first = std::ssize(trial.days);
    for (const Index step : hidden.channels[station].requested) {
      trial.days.push_back(panel.days_at(step));
      trial.observed.push_back(panel.channels[station].values[step]);
    }
    results.stations.push_back({.trial_rows = {first, std::ssize(trial.days)}});
  }
  if (trial.observed.empty()) return log_info("the series are too short to hide any values, so no model is scored");

  std::vector<std::string> all(names.begin(), names.end());
  if (!std::ranges::contains(all, series::kInterpolation)) all.emplace_back(series::kInterpolation);
  log_info("on {} hidden values:", trial.observed.size());
  for (const std::string& name : all) {
    report::Answers& answers = trial.models.emplace_back(name);
    for (const series::Estimate& estimate :
         models.fit(world, name, hidden, random.branch(1))->fill(world, hidden) | std::views::join) {
      answers.values.push_back(estimate.value);
      answers.lower.push_back(estimate.lower);
      answers.upper.push_back(estimate.upper);
    }
    log_info("  {:<14} rmse {:<8.4g} inside the interval {:.0f}%", name, trial.scores(answers).rmse,
             100 * trial.coverage(answers));
  }
  std::ranges::stable_sort(trial.models, {}, [&](const report::Answers& answers) {
    return std::fmin(trial.scores(answers).rmse, HUGE_VAL);
  });
  results.best = std::ranges::find_first_of(trial.models, names, {}, &report::Answers::name)->name;
  if (results.best != trial.models.front().name)
    log_info("plain interpolation does better than every model that was named");
}

void summarise_stations(const series::Panel& panel, const series::StationModel& model,
                        const series::Estimates& estimates, report::StationResults& results) {
  results.stations.resize(std::ranges::count_if(panel.channels, &series::Channel::chosen));
  for (Index station = 0, shown = 0; station < panel.targets; ++station) {
    const series::Channel& channel = panel.channels[station];
    if (!channel.chosen) continue;
    report::StationSummary& summary = results.stations[shown++];
    summary = {channel.station, std::ssize(channel.observed()), std::ssize(channel.requested),
               model.get_inputs(panel, station), summary.trial_rows};
    if (shown <= kChartedStations) summary.chart = make_chart(panel, channel, estimates[station]);
  }
}

}  // namespace halocline::jobs
