#include "jobs/workflow/run.h"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <ranges>
#include <set>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/output/output_names.h"
#include "jobs/workflow/step_record.h"

namespace halocline::jobs {
namespace {

void run_step(const mpi::Communicator& world, const Step& step, const std::string& heading, bool force) {
  std::optional<StepRecord> record;
  Index finished = 0;
  world.run_and_propagate_errors([&] {
    if (!world.is_root() || step.output.empty()) return;
    finished = record.emplace(step).is_current() && !force ? 1 : 0;
    std::error_code left_to_the_command;
    std::filesystem::create_directories(io::output_stem(step.output).parent_path(), left_to_the_command);
  });
  if (world.max(finished) == 1) {
    log_info("{}: skipped, {} is up to date", heading, step.output.string());
    return;
  }
  log_info("{}", heading);
  step.run(world);
  world.run_and_propagate_errors([&] {
    if (record) record->save();
  });
}

}  // namespace

std::string Step::label() const {
  std::vector<std::string> names = {region, period};
  std::erase(names, "");
  return arguments.front() + (names.empty() ? "" : std::format(" ({})", joined(names)));
}

std::vector<Step> chosen_steps(const Job& job, const StepChoice& choice) {
  std::set<std::string> known;
  std::vector<Step> chosen;
  for (const Step& step : job.steps) {
    const std::array names = {step.arguments.front(), step.region, step.period};
    known.insert(names.begin(), names.end());
    const bool named =
        std::ranges::all_of(choice.names, [&](const std::string& name) { return std::ranges::contains(names, name); });
    if (named && (choice.numbers.empty() || std::ranges::contains(choice.numbers, step.number))) chosen.push_back(step);
  }
  known.erase("");
  for (const std::string& name : choice.names) {
    if (!known.contains(name))
      fail("the job has no command, region or period '{}'; {}", name,
           suggestion(name, std::vector(known.begin(), known.end())));
  }
  for (const Index number : choice.numbers) {
    if (number < 1 || number > std::ssize(job.steps))
      fail("there is no step {}; the job has {} steps", number, job.steps.size());
  }
  if (chosen.empty()) fail("no step meets all of --step and --only; see the steps with --dry-run");
  return chosen;
}

void run_job(const mpi::Communicator& world, const Job& job, const StepChoice& choice, bool force) {
  const std::vector<Step> steps = chosen_steps(job, choice);
  world.run_and_propagate_errors([&] { std::filesystem::current_path(job.directory); });
  for (const Step& step : steps) {
    const std::string heading = std::format("step {} of {}, {}", step.number, job.steps.size(), step.label());
    try {
      run_step(world, step, heading, force);
    } catch (const Error& error) {
      fail("{}: {}", heading, error.what());
    }
  }
}

}  // namespace halocline::jobs
