#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"
#include "series/input/request.h"

namespace halocline::cli {

/// The tables, their layout, and quality control.
void add_series_options(CLI::App& command, series::SeriesRequest& request);

/// The names of the regressors that take series, on lines of a help text.
std::string list_regressors();

}  // namespace halocline::cli
