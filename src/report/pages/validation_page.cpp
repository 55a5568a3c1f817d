#include "report/pages/validation_page.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "report/pages/method_section.h"

namespace halocline::report {
namespace {

constexpr std::string_view kCoverageLabel = "Hidden values inside their interval (%)";

std::string range_text(double low, double high) {
  return std::isnan(low) ? rounded(low) : std::format("{} to {}", rounded(low), rounded(high));
}

TextTable methods_table(const Validation& validation, Space space) {
  const bool physical = space == Space::physical;
  const std::string units = physical ? validation.subject.units : validation.subject.working_units();
  TextTable table{.title = with_units(physical ? "Errors in physical units" : "Errors", units),
                  .columns = {"Method", "RMSE", "95% confidence", "MAE", "Bias", "R²", "Interval width"},
                  .folded = physical};
  if (!physical) table.columns.insert(table.columns.end(), {"Coverage", "Wins", "Time (s)"});
  for (const MethodResult& result : validation.results) {
    const auto& [cells, dates, value, low, high] = result.score(space);
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {result.name,         rounded(value.rmse),    range_text(low.rmse, high.rmse),
           rounded(value.mae),  rounded(value.bias, 2), rounded(value.r2),
           rounded(value.width)};
    if (!physical) row.insert(row.end(), {percent(value.coverage), percent(result.wins), rounded(result.seconds, 2)});
  }
  return table;
}

Section methods_section(const Validation& validation) {
  Section section{.title = "Methods",
                  .text =
                      "Every method is scored on the same hidden cells. Confidence intervals come from resampling "
                      "the dates, and Wins is the share of the resamples in which a method has the least error. "
                      "The bias is the estimate less the observation.",
                  .tables = {methods_table(validation, Space::transformed)}};
  if (validation.subject.transform != Transform::none)
    section.tables.push_back(methods_table(validation, Space::physical));
  TextTable settings{.title = "Settings", .columns = {"Method", "Settings"}, .text_columns = 2, .folded = true};
  std::vector<Bar> errors;
  std::vector<Bar> coverages;
  for (const MethodResult& result : validation.results) {
    const auto& [cells, dates, value, low, high] = result.score();
    settings.rows.push_back({result.name, result.settings});
    errors.push_back({result.name, value.rmse, low.rmse, high.rmse});
    coverages.push_back({result.name, 100 * value.coverage, 100 * low.coverage, 100 * high.coverage});
  }
  section.tables.push_back(std::move(settings));
  section.figures = {
      {"Error", "Whiskers are 95% confidence intervals.",
       draw_bars(with_units("RMSE", validation.subject.working_units()), errors)},
      {"Coverage", std::format("The dashed line is the {:g}% that the intervals aim for.", 100 * validation.level),
       draw_bars(std::string(kCoverageLabel), coverages, 100 * validation.level)}};
  return section;
}

/// A line for each method, across the groups of one kind that have cells.
Svg draw_by_group(const Validation& validation, std::string_view by, std::string label, double Metrics::* metric) {
  const bool coverage = metric == &Metrics::coverage;
  SeriesChart chart;
  chart.x.label = std::move(label);
  chart.y = coverage ? Axis{.label = std::string(kCoverageLabel), .highest = 100}
                     : Axis{.label = with_units("RMSE", validation.subject.working_units()), .lowest = 0};
  if (coverage) chart.reference = 100 * validation.level;
  for (const MethodResult& result : validation.results) {
    chart.series.push_back({.name = result.name, .stroke = chart.series.size() < 8 ? Stroke::solid : Stroke::dashed});
  }
  const std::vector<Group> groups = validation.test_set->groups();
  for (const auto& [index, group] : std::views::enumerate(groups)) {
    if (group.by != by || validation.results.front().score(Space::transformed, index).cells == 0) continue;
    for (const auto& [series, result] : std::views::zip(chart.series, validation.results)) {
      series.x.push_back(static_cast<double>(chart.categories.size()));
      series.y.push_back((coverage ? 100 : 1) * result.score(Space::transformed, index).value.*metric);
    }
    chart.categories.push_back(group.name);
  }
  return draw_series(chart);
}

Section groups_section(const Validation& validation) {
  const std::string distance = "Distance to the nearest observation of the date (pixels)";
  return {.title = "Where they err",
          .text = "The same cells in groups. metrics_by_group.csv has every metric, with its confidence interval.",
          .figures = {{"Error by distance", "", draw_by_group(validation, "distance", distance, &Metrics::rmse)},
                      {"Coverage by distance", "", draw_by_group(validation, "distance", distance, &Metrics::coverage)},
                      {"Error by season", "", draw_by_group(validation, "season", "Months", &Metrics::rmse)},
                      {"Error by value", "Each range holds a quarter of the hidden cells.",
                       draw_by_group(validation, "value", "Observed " + validation.subject.value_axis().label,
                                     &Metrics::rmse)}}};
}

Section sensors_section(const Validation& validation) {
  const std::string units = validation.subject.working_units();
  TextTable gains{with_units("RMSE", units), {"Method", "First sensor alone", "All sensors", "Gain"}};
  TextTable steps{.title = with_units("Steps in the level of the estimates", units),
                  .columns = {"Method", "Sensor", "Event", "Date", "Step", "95% confidence"},
                  .text_columns = 4};
  for (const MethodResult& result : validation.results) {
    gains.rows.push_back(
        {result.name, rounded(result.rmse_alone), rounded(result.score().value.rmse), percent(result.gain())});
    for (const SensorStep& step : result.steps) {
      steps.rows.push_back({result.name, validation.sensors[step.sensor], step.starts ? "starts" : "ends",
                            validation.subject.date_labels(std::array{step.date}).front(), rounded(step.size, 2),
                            range_text(step.low, step.high)});
    }
  }
  Section section{.title = "Sensors",
                  .text = "Cells are hidden from every sensor, as one cloud hides the sea from all.",
                  .tables = {gains}};
  if (steps.rows.empty()) section.text += " No sensor starts or ends within the record.";
  if (!steps.rows.empty()) section.tables.push_back(std::move(steps));
  return section;
}

Section make_validation_maps(const Validation& validation, const ValidationMaps& maps) {
  const Axis axis = fitted_to(validation.subject.value_axis(), maps.observed.frames());
  const Field<float> widths = compute_widths(maps.lower, maps.upper);
  return maps_section(validation.subject,
                      std::format("Dates with hidden cells, and how {} filled them.", validation.results.front().name),
                      {{"Observed", axis, ColourMap::viridis, &maps.observed.frames()},
                       {"After hiding", axis, ColourMap::viridis, &maps.visible.frames()},
                       {"Filled", axis, ColourMap::viridis, &maps.filled.frames()},
                       width_layer(validation.subject, widths)},
                      maps.frame_dates);
}

}  // namespace

Page validation_page(const Validation& validation, const ValidationMaps& maps) {
  const Subject& subject = validation.subject;
  const MethodResult& best = validation.results.front();
  const Score& score = best.score();
  const MethodResult& baseline = *std::ranges::find(validation.results, kBaseline, &MethodResult::name);
  Page page{
      .title = "Validation: " + subject.title,
      .summary =
          std::format("{}: {}. {} of {} observations, on {} date{}, were {}.", with_units(subject.name, subject.units),
                      subject.extent(), grouped(score.cells), grouped(maps.observed.count()), grouped(score.dates),
                      score.dates == 1 ? "" : "s", validation.masking),
      .facts = {{"Least error", best.name},
                {with_units("RMSE", subject.working_units()), rounded(score.value.rmse)},
                {"Below climatology's by", percent(1 - (score.value.rmse / baseline.score().value.rmse))},
                {std::format("Inside the {:g}% interval", 100 * validation.level), percent(score.value.coverage)}},
      .sections = {methods_section(validation), make_validation_maps(validation, maps),
                   method_section(validation, best), groups_section(validation)}};
  if (!validation.sensors.empty()) page.sections.push_back(sensors_section(validation));
  page.sections.push_back(gaps_section(subject, maps.observed, nullptr));
  return page;
}

}  // namespace halocline::report
