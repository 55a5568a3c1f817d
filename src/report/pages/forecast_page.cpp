#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "core/text.h"
#include "report/tables/forecast_results.h"
#include "report/tables/sheet_table.h"

namespace halocline::report {
namespace {

std::string date_at(double days) { return format_time(Calendar::proleptic_gregorian, days).substr(0, 10); }

std::vector<double> widened(const std::vector<float>& values) { return {values.begin(), values.end()}; }

double compute_rmse(const Experiment& experiment) {
  return experiment.trial.scores(experiment.trial.models.front()).rmse;
}

Section forecast_section(const ForecastResults& results, bool tested) {
  const SeriesTrial& forecasts = results.forecasts;
  const Answers& chosen = forecasts.models.front();
  const Answers& naive = forecasts.model("persistence");
  const Series observed =
      tested ? Series{"observed", forecasts.days, widened(forecasts.observed), Stroke::dots} : results.recent;
  SeriesChart chart{.x = {"", Spacing::dates},
                    .y = {results.subject.label()},
                    .series = {{"forecast", forecasts.days, widened(chosen.values), Stroke::solid,
                                widened(chosen.lower), widened(chosen.upper)},
                               observed},
                    .reference = results.threshold.value_or(kNone)};
  Section section{.title = "Forecast", .text = "Each forecast knows only earlier days. The band is its 90% interval."};
  if (!tested) {
    TextTable& table =
        section.tables.emplace_back("The days after the record", split("day forecast lower upper persistence", " "));
    for (std::size_t row = 0; row < forecasts.days.size(); ++row)
      table.rows.push_back({date_at(forecasts.days[row]), rounded(chosen.values[row]), rounded(chosen.lower[row]),
                            rounded(chosen.upper[row]), rounded(naive.values[row])});
    // The band starts at the last observation, so that a single day has one too.
    if (Series& line = chart.series.front(); !observed.y.empty() && !std::isnan(observed.y.back())) {
      line.x.insert(line.x.begin(), observed.x.back());
      for (std::vector<double>* values : {&line.y, &line.lower, &line.upper})
        values->insert(values->begin(), observed.y.back());
    }
  }
  section.figures.push_back({results.subject.variable, "", draw_series(chart)});
  if (tested) section.figures.push_back(compute_scatter(results.subject, forecasts, chosen));
  return section;
}

Section make_forecast_models_section(const ForecastResults& results) {
  Section section{.title = "Models",
                  .text =
                      "The model is chosen in the training period, where each day is forecast by runs that did not see "
                      "it. Persistence "
                      "repeats the last observation, and the skill is the share of its RMSE that a model removes.",
                  .tables = {shown("Scores", forecast_metrics(results), 4)}};
  if (results.threshold) section.text += std::format(" High values are those from {:g} up.", *results.threshold);
  for (const auto& [period, lead, trial] : results.trials | std::views::take(2)) {
    section.figures.push_back(error_bars(results.subject, trial));
    section.figures.back().title =
        std::format("Errors in {}, at a lead of {}", period == "test" ? "the test" : period, lead);
  }
  return section;
}

Section experiments_section(const ForecastResults& results) {
  Section section{
      .title = "Missing inputs",
      .text =
          "The test again, with days of the target hidden in every window, or with a model trained without one input.",
      .tables = {shown("Scores", experiments_sheet(results), 3, true)}};
  const std::string label = with_units("RMSE", results.subject.units);
  const double complete = compute_rmse(results.experiments.front());
  std::map<Index, Series> by_offset;
  std::vector<Bar> bars;
  for (const Experiment& one : results.experiments | std::views::drop(1)) {
    if (one.days == 0) {
      bars.push_back({one.input, compute_rmse(one)});
      continue;
    }
    Series& line = by_offset[one.offset];
    line.name = one.offset == 0 ? "at the edge" : std::format("{} before it", one.offset);
    line.x.push_back(static_cast<double>(one.days));
    line.y.push_back(compute_rmse(one));
  }
  SeriesChart chart{.x = {"Days missing"}, .y = {label}, .reference = complete};
  std::ranges::copy(by_offset | std::views::values, std::back_inserter(chart.series));
  std::ranges::stable_sort(bars, std::greater(), [](const Bar& bar) { return std::fmax(bar.value, 0); });
  const std::string caption = "The dashed line is the error with nothing withheld.";
  if (!by_offset.empty()) section.figures.push_back({"Gaps in the window", caption, draw_series(chart)});
  if (!bars.empty()) section.figures.push_back({"Without each input", caption, draw_bars(label, bars, complete)});
  return section;
}

}  // namespace

Page forecast_page(const ForecastResults& results) {
  const SeriesTrial& forecasts = results.forecasts;
  const bool tested = !forecasts.rows().empty();
  Page page{.title = "Forecasting " + results.subject.variable,
            .summary =
                std::format("From {} to {}, as a change of the kind '{}'. Inputs: {}.", date_at(forecasts.days.front()),
                            date_at(forecasts.days.back()), results.change, joined(results.inputs)),
            .facts = {{"Model", forecasts.models.front().name}},
            .sections = {forecast_section(results, tested)}};
  if (!results.trials.empty()) {
    const auto& [period, lead, trial] = results.trials.front();
    const double own = trial.scores(trial.models.front()).rmse;
    const double naive = trial.scores(trial.model("persistence")).rmse;
    page.facts.insert(page.facts.end(), {{with_units("RMSE, " + period, results.subject.units), rounded(own)},
                                         {"RMSE of persistence", rounded(naive)},
                                         {"Skill", percent(1 - (own / naive))}});
    if (tested) page.facts.push_back({"Inside the 90% interval", percent(trial.coverage(trial.models.front()))});
    page.sections.push_back(make_forecast_models_section(results));
  }
  if (!results.experiments.empty()) page.sections.push_back(experiments_section(results));
  if (const std::optional<Section> quality = results.subject.quality_section()) page.sections.push_back(*quality);
  return page;
}

}  // namespace halocline::report
