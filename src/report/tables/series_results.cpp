#include "report/tables/series_results.h"

#include <algorithm>
#include <cmath>

namespace halocline::report {

const Answers& SeriesTrial::model(const std::string& name) const {
  return *std::ranges::find(models, name, &Answers::name);
}

std::vector<Index> SeriesTrial::rows(const RowChoice& choice) const {
  std::vector<Index> chosen;
  for (Index row = 0; row < std::ssize(observed); ++row) {
    if (!std::isnan(observed[row]) && (!choice || choice(row))) chosen.push_back(row);
  }
  return chosen;
}

TableScores SeriesTrial::scores(const Answers& answers, const RowChoice& choice) const {
  std::vector<float> truths;
  std::vector<float> values;
  for (const Index row : rows(choice)) {
    truths.push_back(observed[row]);
    values.push_back(answers.values[row]);
  }
  return TableScores::of(truths, values);
}

double SeriesTrial::coverage(const Answers& answers, const RowChoice& choice) const {
  if (answers.lower.empty()) return kNone;
  const std::vector<Index> chosen = rows(choice);
  const auto inside = [&](Index row) {
    return answers.lower[row] <= observed[row] && observed[row] <= answers.upper[row];
  };
  return static_cast<double>(std::ranges::count_if(chosen, inside)) / static_cast<double>(chosen.size());
}

std::optional<Section> SeriesSubject::quality_section() const {
  if (removed.empty()) return std::nullopt;
  TextTable table{"Values removed", {"rule", "values"}};
  for (const auto& [rule, values] : removed) table.rows.push_back({rule, grouped(values)});
  return Section{.title = "Quality control", .text = "Each rule judges what those above it left.", .tables = {table}};
}

Figure error_bars(const SeriesSubject& subject, const SeriesTrial& trial) {
  std::vector<Bar> bars;
  bars.reserve(trial.models.size());
  for (const Answers& answers : trial.models) bars.push_back({answers.name, trial.scores(answers).rmse});
  std::ranges::stable_sort(bars, {}, [](const Bar& bar) { return std::fmin(bar.value, HUGE_VAL); });
  return {"Errors", "", draw_bars(with_units("RMSE", subject.units), bars)};
}

Figure compute_scatter(const SeriesSubject& subject, const SeriesTrial& trial, const Answers& answers) {
  return {answers.name + " against the observations", "",
          draw_scatter({"Observed " + subject.label()}, answers.name,
                       std::vector<double>(trial.observed.begin(), trial.observed.end()),
                       std::vector<double>(answers.values.begin(), answers.values.end()))};
}

}  // namespace halocline::report
