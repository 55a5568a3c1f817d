#include <memory>

#include "cli/commands.h"
#include "cli/preparation_options.h"
#include "cli/test_mask_options.h"
#include "core/text.h"
#include "jobs/validation/validate.h"

namespace halocline::cli {

void add_validate(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::ValidateOptions>();
  CLI::App& command = *app.add_subcommand("validate", "Compare methods on hidden observations");
  add_preparation_options(command, options->preparation);
  command.add_option("-o,--output", options->output, "The directory for metrics.csv and report.html")
      ->type_name("DIR")
      ->required();
  command.add_option("--methods", options->methods, "Some of the methods below; climatology is always added")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str(joined(options->methods, ","));
  command.add_option("--set", options->assignments, "Change a setting of one method, or of all that have it")
      ->type_name("[METHOD.]KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--settings", options->settings_files, "A TOML file of one method's settings; may be repeated")
      ->type_name("FILE[#METHOD]")
      ->allow_extra_args(false);
  add_test_mask_options(command, options->masking);
  add_level_option(command, options->level);
  add_seed_option(command, options->seed);
  command.footer(
      describe_methods() +
      "extra-trees-percentiles and xgboost-residuals are those two methods with the study's own intervals.\n\n"
      "Example:\n  halocline validate cloudy.nc --methods cloudboost,dineof,idw -o validation");
  run_on_all_ranks(command, invocation, options, jobs::validate);
}

}  // namespace halocline::cli
