#include <filesystem>
#include <iostream>
#include <memory>

#include "cli/commands.h"
#include "cli/job_steps.h"

namespace halocline::cli {

void add_run(CLI::App& app, Invocation& invocation) {
  struct Options {
    std::filesystem::path file;
    jobs::StepChoice choice;
    bool force = false;
    bool dry_run = false;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("run", "Run the steps of a job file that are not up to date");
  command.add_option("JOB", options->file, "A TOML file of steps")->type_name("FILE")->required();
  command
      .add_option("--only", options->choice.names,
                  "Only the steps of this command, region or period; repeat it to narrow them")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_option("--step", options->choice.numbers, "Only the steps with these numbers")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--force", options->force, "Run finished steps again");
  command.add_flag("--dry-run", options->dry_run, "Check the file, and print each step as a command line");
  command.footer("Example:\n  halocline run job.toml");
  run_on_all_ranks(command, invocation, [options](const mpi::Communicator& world) {
    jobs::Job job;
    world.run_and_propagate_errors([&] { job = load_job(options->file); });
    if (!options->dry_run) return jobs::run_job(world, job, options->choice, options->force);
    for (const jobs::Step& step : jobs::chosen_steps(job, options->choice)) {
      if (world.is_root()) std::cout << make_command_line(step.arguments) << '\n';
    }
  });
}

}  // namespace halocline::cli
