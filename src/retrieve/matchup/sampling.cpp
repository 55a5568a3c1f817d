#include "retrieve/matchup/sampling.h"

#include <format>
#include <span>

#include "core/error.h"
#include "core/text.h"
#include "io/table/table_reader.h"
#include "retrieve/features.h"

namespace halocline {
namespace {

constexpr Index kVersion = 1;

}  // namespace

float SensorLine::operator()(float value) const {
  auto calibrated = static_cast<float>(offset + (slope * forward(transform, value)));
  if (!std::isfinite(calibrated)) return kMissing;
  invert(transform, std::span(&calibrated, 1));
  return calibrated;
}

Sampling Sampling::named(const std::string& column) {
  const auto [stem, lag] = LaggedName::parse(column);
  return {.column = column, .product = stem, .lag = lag.value_or(0)};
}

std::vector<std::string> Sampling::csv_header() {
  return split(
      "version column product variable level lag lag_window tolerance_hours resolution sensor_transform "
      "sensor_slope sensor_offset units",
      " ");
}

std::vector<io::CsvWriter::Cell> Sampling::csv_cells() const {
  std::vector<io::CsvWriter::Cell> cells = {kVersion, column,     product,   variable,  level,
                                            lag,      lag_window, tolerance, resolution};
  if (sensor) {
    cells.insert(cells.end(), {std::string(transform_name(sensor->transform)), std::format("{}", sensor->slope),
                               std::format("{}", sensor->offset)});
  }
  cells.resize(csv_header().size() - 1);
  cells.emplace_back(units);
  return cells;
}

std::filesystem::path rules_path(std::filesystem::path table) {
  if (table.extension() == ".gz") table.replace_extension();
  return table.replace_extension(".rules.csv");
}

std::vector<Sampling> parse_rules(const std::string& file, std::string_view text) {
  if (text.empty()) return {};
  const io::DataTable table(file, text, {});
  std::vector<Sampling> rules;
  for (Index row = 0; row < table.rows(); ++row) {
    const auto word = [&](const char* name) { return std::string(table.text(row, table.require(name))); };
    const auto number = [&](const char* name) { return table.numbers(table.require(name))[row]; };
    const auto days = [&](const char* name, double least) {
      if (std::isnan(number(name)) || number(name) < least || number(name) > 1e5)
        table.refuse(row, table.require(name), "is not a number of days");
      return static_cast<Index>(number(name));
    };
    if (number("version") != kVersion)
      table.refuse(row, table.require("version"), "is not a known version; run matchup again");
    rules.push_back({word("column"), word("product"), word("variable"), word("level"), days("lag", 0),
                     days("lag_window", 1), number("tolerance_hours"), number("resolution")});
    if (table.find("units")) rules.back().units = word("units");
    if (word("sensor_transform").empty()) continue;
    rules.back().sensor = {parse_transform(word("sensor_transform")), number("sensor_slope"), number("sensor_offset")};
  }
  return rules;
}

}  // namespace halocline
