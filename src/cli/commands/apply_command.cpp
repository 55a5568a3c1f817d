#include <memory>

#include "cli/commands/table_commands.h"
#include "cli/options.h"
#include "jobs/retrieval/apply.h"

namespace halocline::cli {

void add_apply(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::ApplyOptions>();
  CLI::App& command = *app.add_subcommand("apply", "Predict with a fitted model, on a table or on rasters");
  command.add_option("MODEL", options->model, "What fit saved")->type_name("FILE")->required();
  command
      .add_option("INPUT", options->rasters.sources, "One table, or rasters; the first gives the grid and the dates")
      ->type_name("[NAME=]FILES[#VAR]");
  add_netcdf_output(command, options->output, {".csv"})
      ->description("The CSV file to write for a table, or the netCDF file for rasters");
  add_format_option(command, options->format);
  command.add_option("--name", options->name, "What to name the outputs after; by default the target")
      ->type_name("NAME");
  command
      .add_option("--lag-window", options->rasters.lag_window,
                  "The days that a lagged column averages, if matchup did not make it")
      ->check(CLI::Range(1, 3660));
  add_mask_options(command, options->mask);
  command.get_option("--mask")->description("A raster or polygons of the water; by default, every cell with an input");
  add_product_options(command, options->rasters.sensors, options->rasters.reading);
  add_selection_options(command, options->rasters.reading);
  add_table_options(command, options->table);
  add_limit_options(command, options->limits);
  command.footer(
      "Examples:\n  halocline apply chl/model cruise.csv -o predicted.csv\n  halocline apply chl/model 'scenes/*.nc' "
      "-o chl.nc");
  run_on_all_ranks(command, invocation, options, jobs::apply);
}

}  // namespace halocline::cli
