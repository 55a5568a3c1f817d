#include "report/pages/stations_page.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>

#include "core/text.h"
#include "learn/correlation.h"
#include "learn/local_regressor.h"
#include "report/tables/sheet_table.h"

namespace halocline::report {
namespace {

constexpr Index kShownModels = 4;

SeriesTrial get_part(const SeriesTrial& trial, Range rows) {
  const auto cut = [&]<class T>(const std::vector<T>& all) {
    return std::vector<T>(all.begin() + rows.first, all.begin() + rows.last);
  };
  SeriesTrial part{cut(trial.days), cut(trial.observed)};
  for (const Answers& answers : trial.models)
    part.models.push_back({answers.name, cut(answers.values), cut(answers.lower), cut(answers.upper)});
  return part;
}

void add_scores(const std::string& station, const SeriesTrial& trial, Sheet& sheet) {
  if (trial.observed.empty()) return;
  for (const Answers& answers : trial.models) {
    const TableScores scores = trial.scores(answers);
    sheet.rows.push_back({answers.name, station, scores.rows, scores.rmse, scores.nrmse, scores.r * scores.r, scores.r2,
                          scores.agreement, scores.mae, scores.bias, trial.coverage(answers)});
  }
}

/// The differences between stations would flatter every model, so each station's mean is taken out.
Figure taylor_figure(const StationResults& results) {
  const auto centred = [&](std::vector<float> values) {
    for (const StationSummary& station : results.stations) {
      const auto [first, last] = station.trial_rows;
      const float mean = Standardiser::of(std::span(results.trial.observed).subspan(first, last - first)).mean;
      for (Index row = first; row < last; ++row) values[row] -= mean;
    }
    return values;
  };
  const std::vector<float> observed = centred(results.trial.observed);
  std::vector<TaylorPoint> points;
  for (const Answers& answers : results.trial.models) {
    const std::vector<float> values = centred(answers.values);
    points.push_back({answers.name, Standardiser::of(values).deviation / Standardiser::of(observed).deviation,
                      pearson(observed, values)});
  }
  return {
      "Taylor diagram",
      "Of the departures from each station's mean. Nearer to the black dot is better; green circles are equal errors.",
      draw_taylor(points)};
}

Figure violin_figure(const StationResults& results) {
  std::vector<Sample> samples;
  for (const Answers& answers : results.trial.models) {
    samples.push_back({answers.name});
    std::ranges::transform(answers.values, results.trial.observed, std::back_inserter(samples.back().values),
                           std::minus());
  }
  return {"Spread of the errors", "The bar spans the middle half.",
          draw_violins(with_units("Estimate less observation", results.subject.units), samples)};
}

Figure hidden_figure(const StationResults& results) {
  constexpr Index kShownRows = 120;
  const StationSummary& station =
      *std::ranges::max_element(results.stations, {}, [](const StationSummary& one) { return one.trial_rows.size(); });
  const SeriesTrial trial =
      get_part(results.trial,
               {station.trial_rows.first, std::min(station.trial_rows.last, station.trial_rows.first + kShownRows)});
  std::vector<double> order(trial.days.size());
  std::ranges::iota(order, 1);
  SeriesChart chart{{"Hidden value, in the order of time"},
                    {results.subject.label()},
                    {{"observed", order, {trial.observed.begin(), trial.observed.end()}, Stroke::dots}}};
  for (const Answers& answers : trial.models | std::views::take(kShownModels))
    chart.series.push_back({answers.name, order, {answers.values.begin(), answers.values.end()}});
  return {"The first hidden values of " + station.name, "", draw_series(chart)};
}

Section comparison_section(const StationResults& results) {
  Sheet overall = station_metrics(results);
  Sheet by_station = overall;
  overall.rows.resize(results.trial.models.size());
  by_station.rows.erase(by_station.rows.begin(), by_station.rows.begin() + std::ssize(overall.rows));
  Section section{.title = "Models",
                  .text = std::format(
                      "Each model was fitted without {} observations, hidden {}, and is scored on them. NRMSE is the "
                      "RMSE over their "
                      "range, NSE the Nash-Sutcliffe efficiency, and coverage the share inside their 90% intervals.",
                      grouped(std::ssize(results.trial.observed)),
                      results.random_split ? "one by one at random, which is easier than real gaps"
                                           : "in gaps of the real lengths"),
                  .tables = {shown("Scores", overall, 2), shown("By station", by_station, 2, true)},
                  .figures = {error_bars(results.subject, results.trial), taylor_figure(results),
                              violin_figure(results), hidden_figure(results)}};
  for (const Answers& answers : results.trial.models | std::views::take(kShownModels))
    section.figures.push_back(compute_scatter(results.subject, results.trial, answers));
  return section;
}

Section stations_section(const StationResults& results) {
  Section section{.title = "Stations",
                  .text = "An input with a signed number is taken that many steps later. Bands are 90% intervals.",
                  .tables = {{"Inputs and counts", {"station", "inputs", "observed", "filled"}, {}, 2}}};
  for (const StationSummary& station : results.stations) {
    section.tables.front().rows.push_back(
        {station.name, station.inputs, grouped(station.observed), grouped(station.filled)});
    if (station.chart.empty()) continue;
    section.figures.push_back(
        {station.name, "", draw_series({{"", Spacing::dates}, {results.subject.label()}, station.chart})});
  }
  return section;
}

}  // namespace

Sheet station_metrics(const StationResults& results) {
  Sheet sheet{split("model station n rmse nrmse r2 nse agreement mae bias coverage", " ")};
  add_scores("all", results.trial, sheet);
  for (const StationSummary& station : results.stations)
    add_scores(station.name, get_part(results.trial, station.trial_rows), sheet);
  return sheet;
}

Page stations_page(const StationResults& results) {
  Index filled = 0;
  for (const StationSummary& station : results.stations) filled += station.filled;
  Page page{.title = "Filling " + results.subject.variable,
            .summary = std::format("The gaps were filled by {}.", results.best),
            .facts = {{"Stations", grouped(std::ssize(results.stations))}, {"Values filled", grouped(filled)}}};
  if (const SeriesTrial& trial = results.trial; !trial.observed.empty()) {
    page.facts.insert(
        page.facts.end(),
        {{with_units("RMSE", results.subject.units), rounded(trial.scores(trial.model(results.best)).rmse)},
         {"RMSE of interpolation", rounded(trial.scores(trial.model("interpolation")).rmse)},
         {"Inside the 90% interval", percent(trial.coverage(trial.model(results.best)))}});
    page.sections.push_back(comparison_section(results));
  }
  page.sections.push_back(stations_section(results));
  if (const std::optional<Section> quality = results.subject.quality_section()) page.sections.push_back(*quality);
  return page;
}

}  // namespace halocline::report
