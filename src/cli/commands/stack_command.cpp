#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "jobs/cube/stack.h"

namespace halocline::cli {

void add_stack(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::StackOptions>();
  CLI::App& command = *app.add_subcommand("stack", "Join many files into one cube, unfilled");
  add_input_options(command, options->input);
  add_mask_options(command, options->input.mask);
  add_screen_option(command, options->input.screen);
  add_netcdf_output(command, options->output);
  add_format_option(command, options->format);
  command.footer("Example:\n  halocline stack daily/ --bbox -77.8,36.5,-74.8,39.8 --mask bay.shp -o cube.nc");
  run_on_all_ranks(command, invocation, options, jobs::stack);
}

}  // namespace halocline::cli
