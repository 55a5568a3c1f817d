#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands.h"
#include "cli/options.h"
#include "jobs/analysis/summarize.h"

namespace halocline::cli {
namespace {

/// `names` are in the order of the enumeration.
template <class Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Choice& choice,
                        const std::vector<std::string>& names, const std::string& help) {
  const auto choose = [&choice, names](const std::string& word) {
    choice = static_cast<Choice>(std::ranges::find(names, word) - names.begin());
  };
  return add_parsed(command, name, choose, help)
      ->check(CLI::IsMember(names))
      ->default_str(names.at(std::to_underlying(choice)));
}

}  // namespace

void add_summarize(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::SummarizeOptions>();
  CLI::App& command = *app.add_subcommand("summarize", "Make monthly, seasonal or annual maps, or regional series");
  add_input_options(command, options->input);
  add_mask_options(command, options->input.mask);
  add_screen_option(command, options->input.screen);
  add_netcdf_output(command, options->output, {".tif", ".tiff", ".csv"})
      ->description("Maps as .nc or .tif, or area-weighted series as .csv");
  add_choice(command, "--by", options->period, {"day", "8day", "month", "season", "year"},
             "The period; December counts with the next year's winter");
  add_choice(command, "--stat", options->statistic, {"mean", "geomean", "median", "min", "max"},
             "What to take of each period");
  command.add_option("--below", options->below, "Also say how often, and over what area, values lie below this")
      ->type_name("VALUE");
  CLI::Option* regions =
      command.add_option("--regions", options->regions, "Polygons that each get a series")->type_name("FILE[#LAYER]");
  command.add_option("--region-name", options->region_name, "The field that names them")
      ->type_name("FIELD")
      ->needs(regions);
  command.footer("Example:\n  halocline summarize filled.nc --by season --regions rivers.shp -o seasons.csv");
  run_on_all_ranks(command, invocation, options, jobs::summarize);
}

}  // namespace halocline::cli
