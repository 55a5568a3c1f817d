#include "jobs/workflow/submit.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "io/fs/text_file.h"

namespace halocline::jobs {
namespace {

/// The tasks of an array share one allocation, which must serve the largest.
std::vector<slurm::Batch> make_batches(const Job& job, const slurm::Site& site, const PlanOptions& options) {
  std::vector<slurm::Batch> batches;
  Index line = -1;
  for (const Step& step : job.steps) {
    const slurm::Allocation own = plan_step(step, site, options).allocation;
    if (std::exchange(line, step.line) != step.line)
      batches.push_back({std::format("{}-{}", batches.size() + 1, step.arguments.front()), {}, own});
    slurm::Allocation& shared = batches.back().allocation;
    const slurm::Allocation& larger = own.ranks() * own.threads > shared.ranks() * shared.threads ? own : shared;
    shared = {larger.nodes, larger.ranks_per_node, larger.threads,
              std::max(own.memory_per_node, shared.memory_per_node), std::max(own.minutes, shared.minutes)};
    batches.back().steps.emplace_back(step.number, step.label());
  }
  return batches;
}

}  // namespace

std::string submit(const Job& job, const std::filesystem::path& job_file, const PlanOptions& options, bool dry_run) {
  namespace fs = std::filesystem;
  const slurm::Site site = slurm::Site::read(options.site);
  const fs::path file = fs::absolute(job_file);
  const fs::path directory = fs::path(file).replace_extension(".slurm");
  fs::current_path(job.directory);
  std::string account;
  std::string last_job;
  for (const slurm::Batch& batch : make_batches(job, site, options)) {
    const fs::path path = directory / (batch.name + ".sh");
    const std::string script = slurm::batch_script(site, batch, fs::read_symlink("/proc/self/exe"), file);
    if (dry_run) {
      account += script + "\n";
      continue;
    }
    fs::create_directory(directory);
    io::StagedFile staged({}, path, std::array{file});
    io::publish_text({}, staged, script);
    try {
      last_job = slurm::submit_script(path, last_job);
    } catch (const Error& error) {
      fail("{}{}", error.what(),
           last_job.empty() ? "" : "; the steps before it are in the queue, up to job " + last_job);
    }
    account += std::format("job {}: {}\n", last_job, path.string());
  }
  return account;
}

}  // namespace halocline::jobs
