#pragma once

#include "cli/options.h"
#include "jobs/cube/fill.h"

namespace halocline::cli {

void add_fill_options(CLI::App& command, jobs::FillOptions& fill);

}  // namespace halocline::cli
