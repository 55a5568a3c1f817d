#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "jobs/cube/info.h"

namespace halocline::cli {

void add_info(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::InputOptions>();
  CLI::App& command = *app.add_subcommand("info", "Say what is in a cube");
  add_input_options(command, *options);
  add_mask_options(command, options->mask);
  const CLI::Option* as_json = command.add_flag("--json", "Print JSON");
  command.footer("Example:\n  halocline info cloudy.nc --json");
  print_answer(command, invocation, [=] { return jobs::info(*options, as_json->count() > 0); });
}

}  // namespace halocline::cli
