#include "report/tables/fit_sheets.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <numeric>

#include "core/text.h"
#include "io/table/table_output.h"

namespace halocline::report {
namespace {

using Cells = std::vector<io::CsvWriter::Cell>;
using Choice = std::function<bool(const SplitResults::Row&)>;

std::vector<std::string> score_header(const std::string& first) {
  return split(first + " n r r2 rmse mae mape bias r_own r2_own rmse_own mae_own bias_own rmse_sd transform", " ");
}

std::vector<float> chosen(const SplitResults& split, const std::vector<float>& values, const Choice& choice) {
  std::vector<float> part;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (choice(split.rows[row])) part.push_back(values[row]);
  }
  return part;
}

/// The deviation of the RMSE among the repeats. NaN for one.
double compute_spread(const SplitResults& split, const ModelResult& model, const Choice& choice) {
  std::vector<double> squares(split.rows.back().repeat + 1);
  std::vector<double> counts(squares.size());
  for (std::size_t row = 0; row < split.rows.size(); ++row) {
    if (!choice(split.rows[row])) continue;
    squares[split.rows[row].repeat] += std::pow(model.predicted[row] - split.observed[row], 2);
    counts[split.rows[row].repeat] += 1;
  }
  std::vector<double> errors;
  for (std::size_t repeat = 0; repeat < squares.size(); ++repeat) {
    if (counts[repeat] > 0) errors.push_back(std::sqrt(squares[repeat] / counts[repeat]));
  }
  const auto count = static_cast<double>(errors.size());
  const double mean = std::accumulate(errors.begin(), errors.end(), 0.0) / count;
  double variance = 0;
  for (const double error : errors) variance += (error - mean) * (error - mean) / (count - 1);
  return std::sqrt(variance);
}

/// Adds a row for each model: its name, the labels, and its scores on the chosen rows.
void add_scores(Transform transform, const SplitResults& split, const Cells& labels, const Choice& choice,
                Sheet& sheet) {
  const std::vector<float> observed = chosen(split, split.observed, choice);
  if (observed.empty()) return;
  for (const ModelResult& model : split.models) {
    const std::vector<float> predicted = chosen(split, model.predicted, choice);
    const TableScores scores = TableScores::of(observed, predicted);
    const TableScores own = TableScores::of(in_own_units(transform, observed), in_own_units(transform, predicted));
    Cells& cells = sheet.rows.emplace_back(Cells{model.name});
    cells.insert(cells.end(), labels.begin(), labels.end());
    cells.insert(cells.end(), {scores.rows, scores.r, scores.r2, scores.rmse, scores.mae, own.mape, scores.bias, own.r,
                               own.r2, own.rmse, own.mae, own.bias, compute_spread(split, model, choice),
                               std::string(transform_name(transform))});
  }
}

bool any_row(const SplitResults::Row& /*row*/) { return true; }

/// At the thirds of the observations, to two digits.
std::vector<double> default_edges(const SplitResults& split) {
  std::vector<double> values;
  values.reserve(split.rows.size());
  for (const SplitResults::Row& row : split.rows) values.push_back(row.observed);
  std::ranges::sort(values);
  return {std::stod(std::format("{:.2g}", values[values.size() / 3])),
          std::stod(std::format("{:.2g}", values[2 * values.size() / 3]))};
}

}  // namespace

std::string Sheet::csv() const {
  io::CsvWriter writer(header);
  for (const Cells& row : rows) writer.add_row(row);
  return writer.text();
}

std::vector<float> in_own_units(Transform transform, std::vector<float> values) {
  invert(transform, values);
  return values;
}

Sheet metrics_sheet(const FitResults& results) {
  Sheet sheet{score_header("model split")};
  for (const SplitResults& split : results.splits) add_scores(results.transform, split, {split.name}, any_row, sheet);
  return sheet;
}

Sheet ranges_sheet(const FitResults& results) {
  std::vector<double> edges = results.range_edges.empty() ? default_edges(results.splits.front()) : results.range_edges;
  std::ranges::sort(edges);
  edges.insert(edges.begin(), NAN);
  edges.push_back(NAN);
  Sheet sheet{score_header("model split above up_to")};
  for (const SplitResults& split : results.splits) {
    for (std::size_t at = 0; at + 1 < edges.size(); ++at) {
      const auto within = [&](const SplitResults::Row& row) {
        return !(row.observed <= edges[at]) && !(row.observed > edges[at + 1]);
      };
      add_scores(results.transform, split, {split.name, edges[at], edges[at + 1]}, within, sheet);
    }
  }
  return sheet;
}

Sheet lags_sheet(const FitResults& results) {
  Sheet sheet{score_header("model lag")};
  for (const SplitResults& lag : results.lags) add_scores(results.transform, lag, {lag.name}, any_row, sheet);
  return sheet;
}

Sheet predictions_sheet(const FitResults& results) {
  Sheet sheet{split("model split repeat fold line observed predicted", " ")};
  for (const SplitResults& split : results.splits) {
    for (const ModelResult& model : split.models) {
      const std::vector<float> predicted = in_own_units(results.transform, model.predicted);
      for (std::size_t at = 0; at < predicted.size(); ++at) {
        const auto [line, repeat, fold, observed] = split.rows[at];
        sheet.rows.push_back(
            {model.name, split.name, repeat + 1, fold + 1, line, observed, io::float_cell(predicted[at])});
      }
    }
  }
  return sheet;
}

Sheet features_sheet(const FitResults& results) {
  const auto rank_by = [&](double FeatureResult::* correlation, const FeatureResult& own) -> Index {
    return 1 + std::ranges::count_if(results.features, [&](const FeatureResult& other) {
             return std::abs(other.*correlation) > std::fmax(0, std::abs(own.*correlation));
           });
  };
  std::vector<FeatureResult> features = results.features;
  std::ranges::stable_sort(features, {}, [](const FeatureResult& one) { return -std::fmax(0, std::abs(one.pearson)); });
  Sheet sheet{split("feature selected pearson pearson_rank spearman spearman_rank folds_selected", " ")};
  for (const FeatureResult& feature : features) {
    sheet.rows.push_back({feature.name, feature.selected ? "yes" : "no", feature.pearson,
                          rank_by(&FeatureResult::pearson, feature), feature.spearman,
                          rank_by(&FeatureResult::spearman, feature), feature.folds});
  }
  return sheet;
}

Sheet shap_sheet(const FitResults& results) {
  const Explanation& explanation = results.explanation;
  Sheet sheet{{"line", "prediction", "base"}};
  sheet.header.insert(sheet.header.end(), explanation.names.begin(), explanation.names.end());
  for (Index row = 0; row < std::ssize(explanation.lines); ++row) {
    Cells& cells = sheet.rows.emplace_back(
        Cells{explanation.lines[row], double{explanation.predictions[row]}, explanation.shap.base});
    for (Index column = 0; column < explanation.values.columns(); ++column)
      cells.emplace_back(explanation.shap.values.data(column)[row]);
  }
  return sheet;
}

}  // namespace halocline::report
