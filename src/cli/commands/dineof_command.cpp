#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "jobs/dineof/dineof.h"

namespace halocline::cli {

void add_dineof(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::DineofOptions>();
  CLI::App& command = *app.add_subcommand("dineof", "Stand in for the Fortran DINEOF program");
  command.add_option("INIT", options->init, "That program's settings, usually dineof.init")
      ->type_name("FILE")
      ->required();
  add_limit_options(command, options->limits);
  command.footer("Example:\n  mpirun -n 4 halocline dineof dineof.init");
  run_on_all_ranks(command, invocation, options, jobs::run_dineof);
}

}  // namespace halocline::cli
