#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text.h"
#include "report/tables/forecast_results.h"

namespace halocline::report {
namespace {

using ForecastCells = std::vector<io::CsvWriter::Cell>;

constexpr std::string_view kScoreColumns = " range n rmse skill r mae bias nse coverage hits misses false_alarms";

/// Adds a row for all days, and with a threshold one each for the high and the low observations. The skill is the
/// share of persistence's RMSE that the model removes.
void add_forecast_scores(const ForecastCells& labels, const SeriesTrial& trial, const Answers& answers,
                         std::optional<double> threshold, Sheet& sheet) {
  const auto high = [&](float value) { return value >= static_cast<float>(threshold.value_or(0)); };
  for (const std::string range : {"all", "high", "low"}) {
    if (range != "all" && !threshold) break;
    const RowChoice choice = [&](Index row) {
      return range == "all" || high(trial.observed[row]) == (range == "high");
    };
    const TableScores scores = trial.scores(answers, choice);
    if (scores.rows == 0) continue;
    const double naive = trial.scores(trial.model("persistence"), choice).rmse;
    ForecastCells& cells = sheet.rows.emplace_back(labels);
    cells.insert(cells.end(), {range, scores.rows, scores.rmse, naive > 0 ? 1 - (scores.rmse / naive) : kNone, scores.r,
                               scores.mae, scores.bias, scores.r2, trial.coverage(answers, choice)});
    const auto days_when = [&](bool happened, bool warned) {
      const auto counted = [&](Index row) {
        return high(trial.observed[row]) == happened && high(answers.values[row]) == warned;
      };
      return threshold ? io::CsvWriter::Cell(std::ranges::count_if(trial.rows(choice), counted)) : kNone;
    };
    cells.insert(cells.end(), {days_when(true, true), days_when(true, false), days_when(false, true)});
  }
}

}  // namespace

Sheet forecast_metrics(const ForecastResults& results) {
  Sheet sheet{split("model period lead" + std::string(kScoreColumns), " ")};
  for (const auto& [period, lead, trial] : results.trials) {
    for (const Answers& answers : trial.models)
      add_forecast_scores({answers.name, period, lead}, trial, answers, results.threshold, sheet);
  }
  return sheet;
}

Sheet experiments_sheet(const ForecastResults& results) {
  Sheet sheet{split("experiment input model days offset imputed_rmse" + std::string(kScoreColumns), " ")};
  for (const Experiment& one : results.experiments) {
    const Answers& answers = one.trial.models.front();
    add_forecast_scores({one.kind, one.input, answers.name, one.days, one.offset, one.imputed_rmse}, one.trial, answers,
                        results.threshold, sheet);
  }
  return sheet;
}

}  // namespace halocline::report
