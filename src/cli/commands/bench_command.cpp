#include <CLI/CLI.hpp>
#include <array>
#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "jobs/workflow/bench.h"

namespace halocline::cli {

void add_bench(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::BenchOptions>();
  CLI::App& command = *app.add_subcommand("bench", "Measure how a fill scales with the ranks");
  const auto add_shape = [&](const char* name, std::array<Index, 3>& shape, const char* help) {
    command.add_option(name, shape, help)
        ->type_name("T,Y,X")
        ->delimiter(',')
        ->check(CLI::Range(1, 1000000))
        ->capture_default_str();
  };
  add_shape("--shape", options->shape, "The cube of strong scaling");
  add_shape("--weak-shape", options->weak_shape, "Each rank's share of the cubes of weak scaling");
  command.add_option("--method", options->method, "The method to time")->capture_default_str();
  options->output = "bench";
  command.add_option("-o,--output", options->output, "The directory for bench.json and bench.html")
      ->type_name("DIR")
      ->capture_default_str();
  add_limit_options(command, options->limits);
  command.footer(
      "Each rank has one thread, unless --threads says otherwise.\n\nExample:\n  mpirun -n 8 halocline bench -o "
      "scaling");
  run_on_all_ranks(command, invocation, options, jobs::bench);
}

}  // namespace halocline::cli
