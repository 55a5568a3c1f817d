#include <format>
#include <memory>
#include <optional>
#include <string>

#include "cli/commands/table_commands.h"
#include "cli/options.h"
#include "cli/series_options.h"
#include "core/error.h"
#include "core/text.h"
#include "jobs/series/forecast.h"
#include "series/forecast/forecast_system.h"

namespace halocline::cli {
namespace {

void add_forecast_model_options(CLI::App& command, jobs::ForecastOptions& options) {
  const std::string group = "Models";
  add_list(command, "--models", options.models, "The best on the earlier days forecasts; a+b is the mean of two")
      ->group(group);
  add_set_option(command, options.assignments)->group(group);
  command.add_option("--runs", options.runs, "How many runs of a model are averaged; by default 5, and 10 of an LSTM")
      ->check(CLI::Range(2, 1000))
      ->group(group);
  command
      .add_option("--change", options.change,
                  "What is predicted; auto is log for a skewed variable, and relative for lstm alone")
      ->check(CLI::IsMember({"auto", "difference", "log", "relative"}))
      ->capture_default_str()
      ->group(group);
  command.add_option("--impute", options.impute, "How the target's missing days are made up, from earlier days only")
      ->check(CLI::IsMember({"linear", "last", "lstm"}))
      ->capture_default_str()
      ->group(group);
  command.add_option("--model", options.model, "Forecast with the DIR/model of an earlier run, and train none")
      ->type_name("FILE")
      ->excludes("--models", "--set", "--runs", "--change", "--impute", "--features")
      ->group(group);
}

void add_test_options(CLI::App& command, jobs::ForecastOptions& options) {
  const std::string group = "Back-test";
  const auto set_first = [&](const std::string& text) {
    const std::optional<io::WrittenTime> date = io::WrittenTime::parse(text);
    const std::optional<double> days =
        date && !date->either_order && !date->clock ? date->days(io::DateOrder::unknown) : std::nullopt;
    if (!days) fail("'{}' is not a date like 2021-03-04", text);
    options.test_from = std::llround(*days);
  };
  CLI::Option* test =
      add_parsed(command, "--test-from", set_first, "Learn from the days before it, and forecast each day from it on")
          ->type_name("DATE")
          ->group(group);
  command
      .add_option("--threshold", options.threshold,
                  "Also score high and low values, and count alarms; 5 for chlorophyll")
      ->type_name("VALUE")
      ->group(group);
  command
      .add_option("--gap-days", options.gap_days,
                  "Test again with gaps of these lengths, at the window's edge and inside it")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 10))
      ->needs(test)
      ->group(group);
  command.add_flag("--leave-out", options.leave_out, "Train and test again without each input")
      ->needs(test)
      ->excludes("--model")
      ->group(group);
}

}  // namespace

void add_forecast(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::ForecastOptions>();
  CLI::App& command = *app.add_subcommand("forecast", "Forecast a station's daily means, from tomorrow on");
  command.add_option("--target", options->reading.variable, "The column to forecast")->type_name("COL");
  command
      .add_option("-o,--output", options->output,
                  "The directory for forecast.csv, metrics.csv, report.html and the model")
      ->type_name("DIR")
      ->required();
  command.add_option("--station", options->station, "The station, if several have the target")->type_name("NAME");
  command.add_option("--horizon", options->horizon, "How many days ahead; by default 1")
      ->check(CLI::Range(1, 366))
      ->type_name("DAYS");
  add_list(command, "--features", options->reading.features,
           "The other variables to learn from: all, the default, none, or their names");
  add_seed_option(command, options->seed);
  add_forecast_model_options(command, *options);
  add_test_options(command, *options);
  add_series_options(command, options->reading);
  add_limit_options(command, options->limits);
  const ModelSettings settings = series::forecast_settings();
  command.footer(
      std::format("Models:\n  By default: {}\n  xgboost: {}\n  lstm: {}\n"
                  "  All regressors, whose other settings `fit --help` lists:{}"
                  "\nExample:\n  halocline forecast buoy.csv --target chl --test-from 2024-04-01 -o chl",
                  joined(series::checked_forecast_models({})), settings.describe("xgboost"), settings.describe("lstm"),
                  list_regressors()));
  run_on_all_ranks(command, invocation, options, jobs::forecast);
}

}  // namespace halocline::cli
