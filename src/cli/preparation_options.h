#pragma once

#include "cli/options.h"
#include "jobs/cube/preparation.h"

namespace halocline::cli {

/// The inputs, the mask, the transform, and further sensors and covariates.
void add_preparation_options(CLI::App& command, jobs::PreparationOptions& options);

/// `--level`, as a percentage or a share. It is kept as a share.
void add_level_option(CLI::App& command, double& level);

}  // namespace halocline::cli
