#include "cli/commands/fill_command.h"

#include <CLI/CLI.hpp>
#include <memory>
#include <string>

#include "cli/commands.h"
#include "cli/preparation_options.h"
#include "core/text.h"
#include "jobs/cube/fill.h"

namespace halocline::cli {

void add_fill_options(CLI::App& command, jobs::FillOptions& fill) {
  add_preparation_options(command, fill.preparation);
  add_netcdf_output(command, fill.output);
  add_format_option(command, fill.format);
  jobs::ModelOptions& configuration = fill.configuration;
  command.add_option("--method", configuration.method, "One of the methods below")
      ->default_str(jobs::methods().front().name);
  command.add_option("--set", configuration.assignments, "Change a setting of the method")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--settings", configuration.settings_file, "A TOML file of such settings")->type_name("FILE");
  add_seed_option(command, configuration.seed);
  add_level_option(command, fill.level);
  command.add_flag_callback(
      "--no-intervals", [&intervals = fill.intervals] { intervals = false; },
      "Write no intervals, and measure no error");
  command.add_option("--max-gap", fill.max_gap, "Leave a pixel empty where it is unobserved for longer than this")
      ->type_name("DAYS")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--eofs", fill.eofs, "With dineof, also write its modes")->type_name("FILE");

  const std::string large = "Long runs";
  command
      .add_flag("--resume", fill.checkpoints.resume,
                "Go on from the checkpoints beside the output, and keep them from the start")
      ->envname("HALOCLINE_RESUME")
      ->group(large);
  command.add_option("--checkpoint-every", fill.checkpoints.seconds, "The time between checkpoints")
      ->type_name("SECONDS")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str()
      ->group(large);
  command.add_option("--chunk", fill.chunks.side, "The side of a chunk of the output")
      ->type_name("PIXELS")
      ->check(CLI::Range(16, 1024))
      ->capture_default_str()
      ->group(large);
  command
      .add_option("--compression", fill.chunks.compression,
                  "The deflate level; higher ones are smaller and much slower")
      ->check(CLI::Range(0, 9))
      ->capture_default_str()
      ->group(large);

  const std::string group = "Daily use";
  command.add_option("--save-model", fill.save_model, "Also write the trained model")->type_name("FILE")->group(group);
  command.add_option("--model", fill.model, "Fill with a saved model, and train none")->type_name("FILE")->group(group);
  command.add_flag("--causal", configuration.causal, "Estimate each date from itself and the past only")->group(group);
  add_period(command, "--write-time", fill.write_time, "Write only these days; the others are context")->group(group);
  command.add_flag("--append", fill.append, "Add the written dates to the output, and replace those that it has")
      ->group(group);
}

void add_fill(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::FillOptions>();
  CLI::App& command = *app.add_subcommand("fill", "Fill every gap of a cloudy cube");
  add_fill_options(command, *options);
  command.footer(describe_methods() +
                 "Example:\n  halocline fill cloudy.nc --mask cloudy.nc#mask -o filled.nc\n"
                 "  halocline fill daily/ -o 'filled/chl_{date}.nc' --resume");
  run_on_all_ranks(command, invocation, options, jobs::fill);
}

}  // namespace halocline::cli
