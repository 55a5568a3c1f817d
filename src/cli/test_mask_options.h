#pragma once

#include <CLI/CLI.hpp>

#include "jobs/validation/test_set.h"

namespace halocline::cli {

void add_test_mask_options(CLI::App& command, jobs::TestMaskOptions& masking);

}  // namespace halocline::cli
