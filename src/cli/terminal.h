#pragma once

#include "core/log.h"

namespace halocline::cli {

/// Only the first rank speaks. It draws bars if its messages reach a terminal, directly or through mpirun.
LogStyle log_style_for_this_process();

}  // namespace halocline::cli
