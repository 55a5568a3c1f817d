#include <CLI/CLI.hpp>
#include <filesystem>
#include <memory>
#include <vector>

#include "cli/commands.h"
#include "cli/commands/fill_command.h"
#include "cli/job_steps.h"
#include "jobs/workflow/submit.h"

namespace halocline::cli {
namespace {

struct Options {
  std::filesystem::path file;
  jobs::PlanOptions plan;
};

jobs::FillOptions make_fill_options(const jobs::Step& step) {
  jobs::FillOptions options;
  CLI::App command;
  add_fill_options(command, options);
  // The parser takes its words from the back.
  command.parse(std::vector(step.arguments.rbegin(), step.arguments.rend() - 1));
  return options;
}

std::shared_ptr<Options> add_plan_options(CLI::App& command) {
  auto options = std::make_shared<Options>();
  jobs::PlanOptions& plan = options->plan;
  plan.fill_options = make_fill_options;
  command.add_option("JOB", options->file, "A TOML file of steps")->type_name("FILE")->required();
  command.add_option("--site", plan.site, "A TOML profile of the cluster; by default, this machine")
      ->type_name("FILE")
      ->envname("HALOCLINE_SITE");
  command.add_option("--nodes", plan.nodes, "Nodes for each fill, in place of the advice")->check(CLI::Range(1, 4096));
  command.add_option("--ranks-per-node", plan.ranks_per_node, "Ranks on each of them")->check(CLI::Range(1, 256));
  command.add_option("--threads", plan.threads, "Threads for each rank")->check(CLI::Range(1, 1024));
  command.add_option("--minutes", plan.minutes, "The time limit of each step")->check(CLI::Range(1, 100000));
  return options;
}

}  // namespace

void add_plan(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("plan", "Estimate the memory, disk, time and layout of a job");
  const auto options = add_plan_options(command);
  command.footer("Example:\n  halocline plan coast.toml --site cluster.toml");
  print_answer(command, invocation, [=] { return jobs::plan(load_job(options->file), options->plan); });
}

void add_submit(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("submit", "Hand a job to Slurm");
  const auto options = add_plan_options(command);
  const CLI::Option* dry_run = command.add_flag("--dry-run", "Print the batch scripts, and submit nothing");
  command.footer("Example:\n  halocline submit coast.toml --site cluster.toml");
  print_answer(command, invocation, [=] {
    return jobs::submit(load_job(options->file), options->file, options->plan, dry_run->count() > 0);
  });
}

}  // namespace halocline::cli
