#include "report/pages/cube_page.h"

#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <string>
#include <string_view>

#include "core/text.h"
#include "evaluate/intervals/intervals.h"

namespace halocline::report {
namespace {

Section make_maps(const Subject& subject, const CubeContents& cube) {
  const Axis axis = fitted_to(subject.value_axis(), cube.observed.frames());
  std::vector<MapLayer> layers = {{"Observed", axis, ColourMap::viridis, &cube.observed.frames()}};
  if (cube.filled) layers.push_back({"Filled", axis, ColourMap::viridis, &cube.filled->frames()});
  Field<float> widths;
  if (cube.lower && cube.upper) {
    widths = compute_widths(*cube.lower, *cube.upper);
    layers.push_back(width_layer(subject, widths));
  }
  return maps_section(subject, cube.filled ? "Each date before and after filling." : "Each date as it was observed.",
                      layers, cube.frame_dates);
}

const Digest& get_means(const CubeContents& cube) {
  return cube.means ? *cube.means : (cube.filled ? *cube.filled : cube.observed);
}

Svg draw_means(const Subject& subject, const CubeContents& cube, const Periods& periods) {
  const auto compute_means = [&](const std::string& name, const Digest& digest) {
    return periods.series(name, [&](Range dates) { return digest.mean(dates); });
  };
  SeriesChart chart{subject.date_axis(), subject.value_axis()};
  if (cube.filled) chart.series.push_back(compute_means("All water, filled", get_means(cube)));
  chart.series.push_back(compute_means("Observed cells only", cube.observed));
  if (cube.filled) chart.series.back().stroke = Stroke::dots;
  return draw_series(chart);
}

Section make_series(const Subject& subject, const CubeContents& cube) {
  Section section{.title = "Means",
                  .text =
                      "Arithmetic means, weighted by area. A mean of the observed cells alone moves with the clouds "
                      "as well as with the sea."};
  if (subject.time.size() > 1)
    section.figures.push_back({"Mean by date", "", draw_means(subject, cube, Periods::each_date(subject.time))});
  if (const Periods months = Periods::months(subject.time); months.dates.size() > 1)
    section.figures.push_back({"Mean by month", "", draw_means(subject, cube, months)});
  const Field<float> means = get_means(cube).mean_map();
  section.figures.push_back(
      {"Mean by pixel", "", draw_map(subject.map, {"", subject.value_axis(), ColourMap::viridis, &means})});
  return section;
}

/// NaN if `fill` did not record it.
double recorded(const CubeContents& cube, const std::string& name) {
  return cube.file_attributes.number("halocline_" + name).value_or(kNone);
}

Section make_hold_out(const CubeContents& cube, const std::string& units) {
  constexpr std::array<const char*, kGapKindNames.size()> kTitles = {"Under a cloud", "A whole date",
                                                                     "A long blackout"};
  TextTable table{"By kind of gap",
                  {"Gap", "Share of the real gaps", "Hidden cells", with_units("RMSE", units),
                   std::format("Inside the {:g}% interval", 100 * recorded(cube, "interval_level"))}};
  for (const auto& [title, kind] : std::views::zip(kTitles, kGapKindNames)) {
    const auto of_kind = [&](std::string_view name) { return recorded(cube, std::format("{}_{}", name, kind)); };
    table.rows.push_back({title, percent(of_kind("share_of_gaps")), rounded(of_kind("holdout_cells"), 1),
                          rounded(of_kind("holdout_rmse")), percent(of_kind("holdout_coverage"))});
  }
  return {.title = "Error",
          .text = std::format(
              "What {} measured, over its whole input, on observations that it hid from itself. "
              "The RMSE was {}, or {} with the hidden cells weighted to be as hard as the real gaps.",
              cube.file_attributes.has("halocline_model") ? "the saved model's training run" : "the fill",
              rounded(recorded(cube, "holdout_rmse")), rounded(recorded(cube, "holdout_rmse_in_real_gaps"))),
          .tables = {table}};
}

TextTable make_table(std::string title, const io::Attributes& attributes) {
  TextTable table{.title = std::move(title), .columns = {"Attribute", "Value"}, .text_columns = 2, .folded = true};
  for (const io::Attribute& attribute : attributes.all()) {
    std::vector<std::string> numbers;
    for (const double number : attribute.numbers | std::views::take(100))
      numbers.push_back(std::format("{:.6g}", number));
    table.rows.push_back({attribute.name, attribute.text + joined(numbers)});
  }
  return table;
}

}  // namespace

Page cube_page(const Subject& subject, const CubeContents& cube) {
  const Digest* filled = cube.filled ? &*cube.filled : nullptr;
  Page page{.title = subject.title,
            .summary = std::format("{}: {}.", with_units(subject.name, subject.units), subject.extent()),
            .facts = {{"Observations", grouped(cube.observed.count())},
                      {"Water missing", percent(share_missing(subject, cube.observed, filled))}}};
  if (filled != nullptr) page.facts.push_back({"Cells filled", grouped(filled->count() - cube.observed.count())});
  if (const std::string method = cube.file_attributes.text("halocline_method"); !method.empty())
    page.facts.push_back({"Method", method});
  page.sections.push_back(make_maps(subject, cube));
  if (const double error = recorded(cube, "holdout_rmse"); filled != nullptr && !std::isnan(error)) {
    const std::string units = units_in(cube.file_attributes.text("halocline_transform"), subject.units);
    page.facts.push_back(
        {with_units(cube.file_attributes.has("halocline_model") ? "Hold-out RMSE in training" : "Hold-out RMSE", units),
         rounded(error)});
    page.sections.push_back(make_hold_out(cube, units));
  }
  page.sections.push_back(gaps_section(subject, cube.observed, filled));
  page.sections.push_back(make_series(subject, cube));
  Section record{.title = "Record", .text = "What the file says of itself."};
  if (!cube.file_attributes.all().empty()) record.tables.push_back(make_table("The file", cube.file_attributes));
  record.tables.push_back(make_table("The variable", cube.attributes));
  page.sections.push_back(std::move(record));
  return page;
}

}  // namespace halocline::report
