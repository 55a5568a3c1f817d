#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "jobs/cube/fetch.h"

namespace halocline::cli {

void add_fetch(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::FetchOptions>();
  CLI::App& command = *app.add_subcommand("fetch", "Download a box and a period from an ERDDAP server");
  command.add_option("SERVER", options->server, "Its address, up to /erddap")->required();
  command.add_option("DATASET", options->dataset, "The ID of a griddap dataset")->required();
  add_netcdf_output(command, options->output);
  command.add_option("--var", options->selection.variable, "The variables; by default all")->type_name("A,B");
  add_selection_options(command, options->selection);
  command
      .add_option("--cache", options->cache, "Where replies are kept for a week; by default ~/.cache/halocline/erddap")
      ->type_name("DIR");
  command.add_option("--retries", options->retry_policy.retries, "How often to try a failed request again")
      ->check(CLI::Range(0, 1000))
      ->capture_default_str();
  command
      .add_option("--wait", options->retry_policy.first_wait,
                  "Seconds before the first retry; each next wait is twice as long")
      ->check(CLI::Range(0.0, 600.0))
      ->capture_default_str();
  command.footer(
      "Example:\n  halocline fetch https://coastwatch.noaa.gov/erddap noaacwS3AOLCIchlaDaily \\\n"
      "    --bbox -77.8,36.5,-74.8,39.8 --time 2023-01-01/2025-12-31 -o chesapeake.nc");
  run_on_all_ranks(command, invocation, options, jobs::fetch);
}

}  // namespace halocline::cli
