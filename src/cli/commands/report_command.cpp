#include <algorithm>
#include <format>
#include <memory>

#include "cli/commands.h"
#include "cli/options.h"
#include "core/text.h"
#include "jobs/analysis/report.h"

namespace halocline::cli {

void add_report(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::ReportOptions>();
  CLI::App& command = *app.add_subcommand("report", "Show a cube's maps and series on one web page");
  add_input_options(command, options->input);
  add_mask_options(command, options->input.mask);
  add_screen_option(command, options->input.screen);
  const auto check_extension = [](const std::string& name) {
    const std::string extension = lowercase(std::filesystem::path(name).extension().string());
    const bool foreign = std::ranges::contains(
        split(".png .jpg .jpeg .gif .svg .pdf .tif .tiff .nc .csv .json .txt .md .docx .xlsx", " "), extension);
    return foreign ? std::format("this writes a web page, not {}; end the name in .html", extension) : "";
  };
  command.add_option("-o,--output", options->output, "The HTML file to write")
      ->type_name("FILE")
      ->check(check_extension)
      ->required();
  add_transform_option(command, options->transform);
  command.footer("Example:\n  halocline report filled.nc -o report.html");
  run_on_all_ranks(command, invocation, options, jobs::write_report);
}

}  // namespace halocline::cli
