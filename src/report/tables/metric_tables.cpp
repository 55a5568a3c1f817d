#include "report/tables/metric_tables.h"

#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "io/table/csv_writer.h"

namespace halocline::report {
namespace {

constexpr std::array<std::pair<const char*, double Metrics::*>, 6> kMetrics = {{{"rmse", &Metrics::rmse},
                                                                                {"mae", &Metrics::mae},
                                                                                {"bias", &Metrics::bias},
                                                                                {"r2", &Metrics::r2},
                                                                                {"coverage", &Metrics::coverage},
                                                                                {"width", &Metrics::width}}};

/// Cells with the names of their columns, so that the two cannot part.
struct Row {
  std::vector<std::string> columns;
  std::vector<io::CsvWriter::Cell> cells;

  void add(std::string column, io::CsvWriter::Cell cell) {
    columns.push_back(std::move(column));
    cells.push_back(std::move(cell));
  }
  void add_values(const Score& score, std::string_view suffix = "") {
    for (const auto& [name, metric] : kMetrics) {
      if (suffix.empty() || metric != &Metrics::coverage) add(std::format("{}{}", name, suffix), score.value.*metric);
    }
  }
  void add_confidence(const Score& score) {
    add("cells", score.cells);
    add("dates", score.dates);
    for (const auto& [name, metric] : kMetrics) {
      add(std::format("{}_low", name), score.low.*metric);
      add(std::format("{}_high", name), score.high.*metric);
    }
  }
};

std::string make_csv(const std::vector<Row>& rows) {
  io::CsvWriter csv(rows.front().columns);
  for (const Row& row : rows) csv.add_row(row.cells);
  return csv.text();
}

}  // namespace

std::string metrics_csv(const Validation& validation) {
  std::vector<Row> rows;
  for (const MethodResult& result : validation.results) {
    Row& row = rows.emplace_back();
    row.add("method", result.name);
    row.add_values(result.score());
    row.add("seconds", std::round(result.seconds * 1e4) / 1e4);
    row.add("wins", result.wins);
    row.add_confidence(result.score());
    row.add_values(result.score(Space::physical), "_physical");
    if (!validation.sensors.empty()) {
      row.add("rmse_one_sensor", result.rmse_alone);
      row.add("sensor_gain", result.gain());
    }
    row.add("transform", std::string(transform_name(validation.subject.transform)));
    row.add("settings", result.settings);
  }
  return make_csv(rows);
}

std::string groups_csv(const Validation& validation) {
  const std::vector<Group> groups = validation.test_set->groups();
  std::vector<Row> rows;
  for (const MethodResult& result : validation.results) {
    for (const Space space : {Space::transformed, Space::physical}) {
      for (const auto& [index, group] : std::views::enumerate(groups)) {
        const Score& score = result.score(space, index);
        if (score.cells == 0) continue;
        Row& row = rows.emplace_back();
        row.add("method", result.name);
        row.add("units", space == Space::physical ? "physical" : "transformed");
        row.add("by", group.by);
        row.add("group", group.name);
        row.add_values(score);
        row.add_confidence(score);
      }
    }
  }
  return make_csv(rows);
}

std::string sensor_steps_csv(const Validation& validation) {
  io::CsvWriter csv({"method", "sensor", "event", "date", "step", "step_low", "step_high"});
  for (const MethodResult& result : validation.results) {
    for (const SensorStep& step : result.steps) {
      csv.add_row({result.name, validation.sensors[step.sensor], step.starts ? "starts" : "ends",
                   validation.subject.date_labels(std::array{step.date}).front(), step.size, step.low, step.high});
    }
  }
  return csv.text();
}

}  // namespace halocline::report
