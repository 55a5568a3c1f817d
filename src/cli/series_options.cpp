#include "cli/series_options.h"

#include "cli/commands/table_commands.h"
#include "cli/options.h"
#include "core/error.h"
#include "core/text.h"
#include "retrieve/models.h"

namespace halocline::cli {
namespace {

void add_series_quality_options(CLI::App& command, series::QualityRules& rules) {
  const std::string group = "Quality control";
  command
      .add_option("--flag-column", rules.flag_column, "The column of flags; by default VAR_qc, VAR_flag or the like")
      ->type_name("COL")
      ->group(group);
  add_list(command, "--reject-flags", rules.rejected_flags,
           "The flags that remove a value; by default 3, 4, 9, bad and the like, which +FLAG, -FLAG and none edit")
      ->group(group);
  const auto set_range = [&](const std::string& text) {
    const std::size_t comma = text.find(',');
    const auto end = [&](const std::string& word) {
      if (comma == std::string::npos || (!word.empty() && !parse_number(word)))
        fail("'{}' is not a range like 0,40 or 0,", text);
      return parse_number(word);
    };
    rules.lowest = end(text.substr(0, comma));
    rules.highest = end(text.substr(comma + 1));
    if (rules.lowest && rules.highest && rules.lowest > rules.highest) fail("'{}' has its higher end first", text);
  };
  add_parsed(command, "--range", set_range, "Remove values outside it; either end may be empty")
      ->type_name("LOW,HIGH")
      ->group(group);
  command.add_option("--spike", rules.spike, "Remove a reading that stands out this far from both neighbours")
      ->check(CLI::PositiveNumber)
      ->type_name("HEIGHT")
      ->group(group);
  command.add_option("--flat", rules.flat, "Remove runs of this many equal readings")
      ->check(CLI::Range(2, 1000000))
      ->type_name("N")
      ->group(group);
}

}  // namespace

void add_series_options(CLI::App& command, series::SeriesRequest& request) {
  command.add_option("TABLE", request.tables, "Long or wide tables, or one for each station; also globs and @LIST")
      ->type_name("FILE")
      ->required();
  const std::string group = "Series";
  add_list(command, "--station-column", request.station_columns, "The column, or columns, that name a station")
      ->group(group);
  command.add_flag("--wide", request.wide, "Every column of numbers is a station")->group(group);
  command
      .add_flag("--average-duplicates", request.average_duplicates,
                "Average the rows of one time, even of several depths")
      ->group(group);
  command
      .add_option("--min-coverage", request.min_coverage,
                  "The share of a day's usual readings that its mean needs; by default 0.5")
      ->check(CLI::Range(0.0, 1.0))
      ->type_name("SHARE")
      ->group(group);
  add_series_quality_options(command, request.quality);
  add_table_options(command, request.table);
}

std::string list_regressors() {
  std::string text;
  Index listed = 0;
  for (const ModelKind& kind : model_kinds()) {
    if (kind.wavelengths.empty()) text += (listed++ % 8 == 0 ? "\n   " : "") + (" " + kind.name);
  }
  return text + "\n";
}

}  // namespace halocline::cli
