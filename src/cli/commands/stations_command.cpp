#include <format>
#include <memory>
#include <string>

#include "cli/commands/table_commands.h"
#include "cli/options.h"
#include "cli/series_options.h"
#include "core/error.h"
#include "core/text.h"
#include "jobs/series/stations.h"
#include "series/gapfill/station_models.h"

namespace halocline::cli {
namespace {

void add_model_options(CLI::App& command, jobs::StationsOptions& options) {
  const std::string group = "Models";
  CLI::Option* models =
      add_list(command, "--models", options.models, "Of several, the best on hidden gaps fills; by default gapboost")
          ->group(group);
  CLI::Option* set = add_set_option(command, options.assignments)->group(group);
  add_parsed(
      command, "--select", [&](const std::string& word) { options.best_subset = word == "cp"; },
      "A regressor's inputs: the best subset by Mallows' Cp, the default, or all")
      ->check(CLI::IsMember({"cp", "none"}))
      ->group(group);
  add_parsed(
      command, "--split", [&](const std::string& word) { options.random_split = word == "random"; },
      "What a comparison hides: gaps of the real lengths, the default, or single values")
      ->check(CLI::IsMember({"gaps", "random"}))
      ->group(group);
  const auto set_report = [&](const std::string& path) {
    // A job file says `report = true`. Any other ending may be a table that was meant as an input.
    if (path == "false") return;
    if (!path.empty() && path != "true" && !lowercase(path).ends_with(".html"))
      fail("'{}' does not end in .html", path);
    options.report = path == "true" ? "" : path;
  };
  add_parsed(command, "--report", set_report, "Compare the models with interpolation, in OUT.html and OUT.metrics.csv")
      ->expected(0, 1)
      ->type_name("[FILE.html]")
      ->group(group);
  command.add_option("--save-model", options.save_model, "Keep the model, for later tables")
      ->type_name("FILE")
      ->group(group);
  command.add_option("--model", options.model, "Fill with a saved model, and train none")
      ->type_name("FILE")
      ->excludes(models, set, "--features")
      ->group(group);
}

}  // namespace

void add_stations(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::StationsOptions>();
  CLI::App& command = *app.add_subcommand("stations", "Fill the gaps in the series of stations");
  command.add_option("--var", options->reading.variable, "The column to fill")->type_name("COL");
  add_csv_output(command, options->output);
  add_list(command, "--target", options->targets, "The stations to fill; by default all");
  add_list(command, "--features", options->reading.features, "Other variables to learn from, or all");
  command.add_flag("--daily", options->reading.daily, "Fill the daily means, and not the readings");
  command.add_flag("--whole-span", options->whole_span, "Give every station rows for the period of all");
  add_seed_option(command, options->seed);
  add_model_options(command, *options);
  add_series_options(command, options->reading);
  add_limit_options(command, options->limits);
  command.footer(
      std::format("Models:\n  gapboost: kriging and trees, trained on gaps of the real lengths\n    {}\n"
                  "  interpolation: a straight line across each gap\n"
                  "  Regressors on the other stations, whose settings `fit --help` lists:{}"
                  "\nExample:\n  halocline stations daily.csv --var salinity -o filled.csv",
                  series::StationModels(true).gapboost().describe(), list_regressors()));
  run_on_all_ranks(command, invocation, options, jobs::stations);
}

}  // namespace halocline::cli
