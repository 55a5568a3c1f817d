#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/preparation_options.h"
#include "cli/test_mask_options.h"
#include "jobs/validation/tune.h"

namespace halocline::cli {

void add_tune(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::TuneOptions>();
  CLI::App& command =
      *app.add_subcommand("tune", "Search a method's settings, without seeing the cells that validate tests on");
  add_preparation_options(command, options->preparation);
  command.add_option("--method", options->method, "One of the methods below")->capture_default_str();
  command
      .add_option("--trials", options->trials,
                  "How many settings to try; those already in the directory are not run again")
      ->check(CLI::Range(1, 100000))
      ->capture_default_str();
  command.add_option("--set", options->assignments, "Fix a setting, and leave it out of the search")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_period(command, "--validation-time", options->validation_time,
             "Score the trials on these days, and train on the others");
  command.add_option("-o,--output", options->output, "The directory for trials.csv and best.toml")
      ->type_name("DIR")
      ->required();
  add_test_mask_options(command, options->masking);
  add_seed_option(command, options->seed);
  command.footer(describe_methods() + "Example:\n  halocline tune cloudy.nc --method xgboost -o tuned");
  run_on_all_ranks(command, invocation, options, jobs::tune);
}

}  // namespace halocline::cli
