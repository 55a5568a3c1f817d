#include "report/pages/fit_page.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <numeric>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "report/plot/canvas.h"
#include "report/plot/charts.h"
#include "report/plot/colours.h"
#include "report/tables/fit_sheets.h"
#include "report/tables/sheet_table.h"

namespace halocline::report {
namespace {

constexpr Index kSummarisedFeatures = 15;
constexpr Index kDependencePlots = 4;

std::string in_transform(const FitResults& results, Transform transform) {
  return transform == Transform::none ? results.units : std::string(transform_name(transform));
}

Section models_section(const FitResults& results) {
  Section section{"Models",
                  "Each score is on rows that the model did not see. Columns that end in _own, and MAPE, are in the "
                  "target's own units, and the others in its transform. A baseline knows only position and time."};
  section.tables = {shown("Scores", metrics_sheet(results), 2),
                    shown("By the observed value", ranges_sheet(results), 2, true),
                    {"Settings", {"model", "settings"}, {}, 2, true}};
  for (const ModelResult& model : results.splits.front().models)
    section.tables.back().rows.push_back({model.name, model.settings});
  for (const SplitResults& split : results.splits) {
    std::vector<Bar> bars;
    bars.reserve(split.models.size());
    for (const ModelResult& model : split.models) bars.push_back({model.name, model.scores.rmse});
    section.figures.push_back({"Errors on the " + split.name + " split", "",
                               draw_bars(with_units("RMSE", in_transform(results, results.transform)), bars)});
    std::vector<double> observed;
    observed.reserve(split.rows.size());
    for (const SplitResults::Row& row : split.rows) observed.push_back(row.observed);
    const std::vector<float> predicted = in_own_units(results.transform, split.model(results.best).predicted);
    const Axis axis{with_units("Observed " + results.target, results.units),
                    results.transform == Transform::log10 ? Spacing::logarithmic : Spacing::linear};
    section.figures.push_back(
        {results.best + " on the " + split.name + " split", "",
         draw_scatter(axis, "Predicted", observed, std::vector<double>(predicted.begin(), predicted.end()))});
  }
  return section;
}

Section lags_section(const FitResults& results) {
  std::vector<Bar> bars;
  bars.reserve(results.lags.size());
  for (const SplitResults& lag : results.lags) bars.push_back({lag.name + " days", lag.models.front().scores.rmse});
  return {.title = "Lags",
          .text = "Each lag's features by themselves, with those that have no lag.",
          .tables = {shown("Scores", lags_sheet(results), 2)},
          .figures = {{"The least error at each lag", "",
                       draw_bars(with_units("RMSE", in_transform(results, results.transform)), bars)}}};
}

/// A row of dots for each column, coloured by the rank of the column's value.
Svg draw_summary(const Explanation& explanation, std::span<const Index> columns, const std::string& label) {
  constexpr double kRowHeight = 24;
  std::vector<double> all;
  for (const Index column : columns) std::ranges::copy(explanation.shap.values.column(column), std::back_inserter(all));
  const Scale x({.label = label}, all);
  const Rectangle area{170, 10, 370, kRowHeight * static_cast<double>(columns.size())};
  Canvas canvas;
  canvas.grid(area, x.ticks(7), {});
  double middle = area.top + (kRowHeight / 2);
  for (const Index column : columns) {
    canvas.text(area.left - 8, middle + 4, explanation.names[column], "end");
    const std::span<const float> values = explanation.values.column(column);
    const auto known =
        static_cast<double>(std::ranges::count_if(values, [](float value) { return !std::isnan(value); }));
    std::map<std::string, std::string> dots;
    for (Index row = 0; row < std::ssize(values); ++row) {
      const auto lower =
          static_cast<double>(std::ranges::count_if(values, [&](float value) { return value < values[row]; }));
      const Colour colour = std::isnan(values[row]) ? Colour{170, 170, 170}
                                                    : colour_at(ColourMap::viridis, std::round(8 * lower / known) / 8);
      dots[std::format("#{:02x}{:02x}{:02x}", int{colour[0]}, int{colour[1]}, int{colour[2]})] +=
          std::format("M{:.1f} {:.1f}h0", area.x(x.fraction(explanation.shap.values.data(column)[row])),
                      middle + (0.6 * kRowHeight * (Random(column).uniform(row) - 0.5)));
    }
    for (const auto& [colour, steps] : dots)
      canvas.path(steps, std::format(R"(stroke="{}" stroke-linecap="round" stroke-width="3.5")", colour));
    middle += kRowHeight;
  }
  canvas.bottom_axis(area, x.ticks(7), label);
  return canvas.finish(area.right() + 20, area.bottom() + kBottomAxisHeight);
}

Section shap_section(const FitResults& results) {
  const Explanation& explanation = results.explanation;
  std::vector<Index> columns(explanation.names.size());
  std::ranges::iota(columns, 0);
  std::vector<double> sizes(columns.size());
  for (const Index column : columns) {
    for (const double value : explanation.shap.values.column(column)) sizes[column] += std::abs(value);
  }
  std::ranges::stable_sort(columns, {}, [&](Index column) { return -sizes[column]; });
  columns.resize(std::min(kSummarisedFeatures, std::ssize(columns)));

  const std::string label = with_units("SHAP value", in_transform(results, explanation.transform));
  Section section{"What the model uses",
                  std::format("A SHAP value is how far a feature moves one prediction of {} from the base, {}.",
                              results.best, rounded(explanation.shap.base))};
  section.figures.push_back({"SHAP summary",
                             "A dot is a row. Dark is a low value of the feature, yellow a high one, and grey none.",
                             draw_summary(explanation, columns, label)});
  for (const Index column : columns | std::views::take(kDependencePlots)) {
    const std::span<const float> values = explanation.values.column(column);
    const std::span<const double> shap = explanation.shap.values.column(column);
    const Series dots{.x = {values.begin(), values.end()}, .y = {shap.begin(), shap.end()}, .stroke = Stroke::dots};
    section.figures.push_back(
        {"SHAP dependence on " + explanation.names[column], "",
         draw_series({.x = {explanation.names[column]}, .y = {label}, .series = {dots}, .reference = 0})});
  }
  return section;
}

}  // namespace

Page fit_page(const FitResults& results) {
  const SplitResults& last = results.splits.back();
  const TableScores& scores = last.model(results.best).scores;
  Page page{
      .title = "Predicting " + results.target,
      .summary = std::format("{} has the least error on the {} split of {}, and is refitted on all its rows.",
                             results.best, results.splits.front().name, results.table),
      .facts = {{"Rows", grouped(results.rows)},
                {"Saved model", results.best},
                {with_units("RMSE, " + last.name, in_transform(results, results.transform)), rounded(scores.rmse)},
                {"R², " + last.name, rounded(scores.r2)}},
      .sections = {models_section(results)}};
  if (!results.lags.empty()) page.sections.push_back(lags_section(results));
  page.sections.push_back(shap_section(results));
  page.sections.push_back(
      {.title = "Features",
       .text = "Correlations with the target over all rows. A selection is made again within each fold.",
       .tables = {shown("By Pearson's correlation", features_sheet(results), 2)}});
  return page;
}

}  // namespace halocline::report
