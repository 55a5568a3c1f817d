#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "jobs/cube/fill.h"
#include "jobs/workflow/cost_model.h"
#include "jobs/workflow/run.h"
#include "slurm/batch.h"

namespace halocline::jobs {

struct PlanOptions {
  std::filesystem::path site;
  /// Each replaces the advice for the steps that fill.
  std::optional<Index> nodes;
  std::optional<Index> ranks_per_node;
  std::optional<Index> threads;
  /// For every step.
  std::optional<Index> minutes;
  /// The options of a step whose command is `fill`.
  std::function<FillOptions(const Step&)> fill_options;
};

struct StepPlan {
  slurm::Allocation allocation;
  /// Lines for people.
  std::string account;
};

/// Reads headers and a sample of the dates. The current directory must be the job's.
StepPlan plan_step(const Step& step, const slurm::Site& site, const PlanOptions& options);

/// The plan of every step, as text.
std::string plan(const Job& job, const PlanOptions& options);

}  // namespace halocline::jobs
