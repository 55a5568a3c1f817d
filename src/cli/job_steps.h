#pragma once

#include <filesystem>

#include "jobs/workflow/run.h"

namespace halocline::cli {

/// Turns each step of a job file into a command line, and parses that, so that every mistake is found before any work.
jobs::Job load_job(const std::filesystem::path& file);

}  // namespace halocline::cli
