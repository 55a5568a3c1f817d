#pragma once

#include <filesystem>
#include <string>

#include "jobs/workflow/plan.h"

namespace halocline::jobs {

/// Writes a batch script for each step of the file into a directory beside it, and hands them to Slurm, each to start
/// after the one before. Returns what it did. A dry run returns the scripts, and changes nothing.
std::string submit(const Job& job, const std::filesystem::path& job_file, const PlanOptions& options, bool dry_run);

}  // namespace halocline::jobs
