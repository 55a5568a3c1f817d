#include <cmath>
#include <format>
#include <memory>
#include <string>

#include "cli/commands.h"
#include "cli/options.h"
#include "jobs/validation/score.h"

namespace halocline::cli {

void add_score(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::ScoreOptions>();
  CLI::App& command = *app.add_subcommand("score", "Measure a filled cube against known values");
  add_input_options(command, options->filled);
  add_mask_options(command, options->filled.mask);
  command.add_option("--truth", options->truth, "The known values, on the same grid and dates")
      ->type_name("FILE[#VAR]")
      ->required();
  add_transform_option(command, options->transform);
  command.footer("Example:\n  halocline score filled.nc --truth truth.nc");
  print_answer(command, invocation, [=] {
    const jobs::Score score = jobs::score(*options);
    std::string answer = std::format(
        "rmse {:.4f}  bias {:+.4f}  cells {}  transform {}\nshare kept: mean {:.3f}  summarized {:.3f}  variance "
        "{:.2f}",
        score.rmse, score.bias, score.cells, score.transform, score.plain_mean, score.summarized_mean, score.variance);
    for (std::size_t i = 0; i < score.roughness.size(); ++i) {
      if (std::isfinite(score.roughness.at(i)))
        answer += std::format("  {} px {:.2f}", jobs::Score::kLags.at(i), score.roughness.at(i));
    }
    return answer + "\n";
  });
}

}  // namespace halocline::cli
