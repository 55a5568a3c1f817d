#include <memory>
#include <string>
#include <vector>

#include "cli/commands/table_commands.h"
#include "cli/options.h"
#include "jobs/retrieval/matchup.h"

namespace halocline::cli {

CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                      const std::string& help) {
  return command.add_option(name, values, help)->type_name("A,B")->delimiter(',')->allow_extra_args(false);
}

void add_table_options(CLI::App& command, io::TableOptions& table) {
  const std::string group = "Tables";
  command.add_option("--where", table.where, "Only the rows with layer=S, depth<10 or the like; may be repeated")
      ->type_name("CONDITION")
      ->allow_extra_args(false)
      ->group(group);
  add_list(command, "--missing", table.missing, "More codes for a missing value")->group(group);
  const auto set_mark = [&](const std::string& word) {
    table.decimal = word == "comma" ? io::DecimalMark::comma : io::DecimalMark::point;
  };
  add_parsed(command, "--decimal", set_mark, "The decimal mark, where 1,234 could mean either")
      ->check(CLI::IsMember({"point", "comma"}))
      ->group(group);
  const auto set_order = [&](const std::string& word) {
    table.date_order = word == "dmy" ? io::DateOrder::day_first : io::DateOrder::month_first;
  };
  add_parsed(command, "--date-order", set_order, "How to read 03/04/2021")
      ->check(CLI::IsMember({"dmy", "mdy"}))
      ->group(group);
  command.add_option("--time-zone", table.time_zone, "Of times that name none, such as -05:00 or EST; by default UTC")
      ->type_name("ZONE")
      ->group(group);
  add_list(command, "--time-column", table.time_columns, "The column of the time, or of the date and the clock time")
      ->group(group);
  command.add_option("--lat-column", table.latitude_column, "The column of the latitude")
      ->type_name("COL")
      ->group(group);
  command.add_option("--lon-column", table.longitude_column, "The column of the longitude")
      ->type_name("COL")
      ->group(group);
  command.add_flag("--keep-suspect", table.keep_suspect, "Keep the values that NERRS flags as suspect")->group(group);
}

void add_product_options(CLI::App& command, std::vector<std::string>& sensors, io::CubeRequest& reading) {
  command.add_option("--add-sensor", sensors, "A second sensor of a product, calibrated to the first, for its gaps")
      ->type_name("[NAME=]FILES[#VAR]")
      ->allow_extra_args(false);
  const std::string group = "Reading";
  add_list(command, "--reject-flags", reading.quality.flags, "Flags to reject in place of the advised ones")
      ->group(group);
  command.add_option("--min-quality", reading.quality.min_quality, "The lowest quality level to keep")
      ->check(CLI::Range(0, 5))
      ->group(group);
  command.add_flag("--skip-bad-files", reading.skip_bad_files, "Go on without files that cannot be read")->group(group);
}

void add_matchup(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::MatchupOptions>();
  CLI::App& command = *app.add_subcommand("matchup", "Take satellite values at in situ samples");
  command.add_option("SAMPLES", options->samples, "A table with position and time")->type_name("FILE")->required();
  command.add_option("--with", options->products, "A product; LEVEL is a depth, bottom or both; may be repeated")
      ->type_name("[NAME=]FILES[#VAR[@LEVEL],...]")
      ->required();
  add_csv_output(command, options->output);
  const auto add_rule = [&](const char* name, std::vector<std::string>& values, const std::string& type,
                            const char* help) {
    command.add_option(name, values, help)
        ->type_name("[NAME=]" + type)
        ->allow_extra_args(false)
        ->group("Rules, for all products or for the named one");
  };
  add_rule("--window", options->window, "N", "The width of the window, whose median is taken; by default 3");
  add_rule("--min-valid", options->min_valid, "N", "The fewest valid pixels in it; by default 4 in 9");
  add_rule("--max-cv", options->max_variation, "X",
           "Their greatest deviation over their mean, or none; by default 0.3");
  add_rule("--tolerance", options->tolerance, "TIME",
           "How far the image may be, such as 3h, 2d or any; by default the same day");
  add_rule("--lags", options->lags, "DAYS", "Days before the sample, such as 0,7,14,21,28");
  add_rule("--lag-window", options->lag_window, "DAYS", "Average this many days, ending on the lagged one");
  add_rule("--resolution", options->resolution, "SIZE", "First average the product into cells of this size");
  add_product_options(command, options->sensors, options->reading);
  add_table_options(command, options->table);
  add_limit_options(command, options->limits);
  command.footer(
      "Example:\n  halocline matchup casts.csv --with 'chl/*.nc#chlor_a' --with sst.nc --lags 0,7,14 -o pairs.csv");
  run_on_all_ranks(command, invocation, options, jobs::matchup);
}

}  // namespace halocline::cli
