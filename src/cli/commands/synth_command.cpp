#include <array>
#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "jobs/cube/synth.h"

namespace halocline::cli {

void add_synth(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::SynthOptions>();
  CLI::App& command = *app.add_subcommand("synth", "Generate a cloudy sea of any size");
  command
      .add_option_function<std::array<Index, 3>>(
          "--shape",
          [&shape = options->shape](const std::array<Index, 3>& sizes) {
            std::tie(shape.dates, shape.rows, shape.columns) = std::tuple_cat(sizes);
          },
          "Dates, rows and columns")
      ->type_name("T,Y,X")
      ->delimiter(',')
      ->check(CLI::Range(1, 1000000))
      ->required();
  command.add_option("--water", options->shape.water, "The share of the pixels that are water")
      ->check(CLI::Range(0.001, 1.0))
      ->capture_default_str();
  command.add_option("--missing", options->shape.missing, "The share of the water under cloud")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  add_netcdf_output(command, options->output);
  add_format_option(command, options->format);
  command.add_option("--truth", options->truth, "Also write the same sea without clouds")->type_name("FILE");
  command
      .add_option("--skip-dates", options->first_date,
                  "Leave out this many of the first dates, to check the end of a long fill")
      ->check(CLI::NonNegativeNumber);
  add_seed_option(command, options->seed);
  add_limit_options(command, options->limits);
  command.footer("Example:\n  halocline synth --shape 90,160,200 -o cloudy.nc --truth truth.nc");
  run_on_all_ranks(command, invocation, options, jobs::synth);
}

}  // namespace halocline::cli
