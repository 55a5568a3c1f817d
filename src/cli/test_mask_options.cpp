#include "cli/test_mask_options.h"

#include <string>

#include "cli/options.h"

namespace halocline::cli {

void add_test_mask_options(CLI::App& command, jobs::TestMaskOptions& masking) {
  const std::string group = "The test's cells";
  command
      .add_option(
          "--hide", masking.hide,
          "Under other dates' clouds, a random share, whole dates, or clouds in a period that is not trained on")
      ->check(CLI::IsMember({"clouds", "share", "dates", "period"}))
      ->capture_default_str()
      ->group(group);
  command.add_option("--share", masking.share, "The share to hide; by default 0.15, or 0.5 with --hide share")
      ->check(CLI::Range(0.01, 0.95))
      ->group(group);
  add_period(command, "--test-time", masking.test_time,
             "Test on these days and train on the others; with --hide period, by default the last third")

      ->group(group);
}

}  // namespace halocline::cli
