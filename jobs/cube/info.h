#pragma once

#include <string>

#include "jobs/input.h"

namespace halocline::jobs {

/// What is in a cube, as text to read or as JSON. Values are unpacked. Flags and masks apply only if they are
/// asked for.
std::string info(const InputOptions& options, bool as_json);

}  // namespace halocline::jobs
