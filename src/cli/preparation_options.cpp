#include "cli/preparation_options.h"

#include <string>
#include <string_view>

#include "core/error.h"
#include "core/text.h"

namespace halocline::cli {

void add_level_option(CLI::App& command, double& level) {
  const auto parse = [&level](const std::string& text) {
    const double number =
        parse_number(std::string_view(text).substr(0, text.size() - (text.ends_with('%') ? 1 : 0))).value_or(0);
    level = number < 1 && !text.ends_with('%') ? number : number / 100;
    if (level < 0.1 || level > 0.9995) fail("give a percentage from 10 to 99.9, such as 95");
  };
  add_parsed(command, "--level", parse, "The share of true values that the intervals should hold")
      ->type_name("PERCENT")
      ->default_str("90");
}

void add_preparation_options(CLI::App& command, jobs::PreparationOptions& options) {
  add_input_options(command, options.input);
  add_mask_options(command, options.input.mask);
  add_screen_option(command, options.input.screen);
  add_transform_option(command, options.transform);
  const std::string group = "Further inputs";
  command.add_option("--add-sensor", options.sensors, "The same quantity from another sensor; may be repeated")
      ->type_name("FILES[#VAR]")
      ->allow_extra_args(false)
      ->group(group);
  command
      .add_option("--covariate", options.covariates,
                  "Another field to learn from, such as temperature or depth; may be repeated")
      ->type_name("FILES[#VAR]")
      ->allow_extra_args(false)
      ->group(group);
}

}  // namespace halocline::cli
