#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mpi/communicator.h"

namespace halocline::cli {

struct Invocation {
  /// As it was typed.
  std::string command;
  /// The command that is parsed sets one of these: work for all ranks, or a text for one to print.
  std::function<void(const mpi::Communicator&)> job;
  std::function<std::string()> answer;
};

/// Reads one command line, a user's or that of a step of a job.
class Parser {
 public:
  /// Takes the words after the program's name.
  explicit Parser(std::vector<std::string> arguments);

  [[nodiscard]] const CLI::App& app() const { return app_; }
  /// Throws `CLI::ParseError`, also for `--help`. The result needs the parser to live.
  const Invocation& parse();

 private:
  std::vector<std::string> arguments_;
  Invocation invocation_;
  CLI::App app_;
};

/// As a shell would take it.
std::string make_command_line(const std::vector<std::string>& arguments);

void add_fill(CLI::App& app, Invocation& invocation);
void add_info(CLI::App& app, Invocation& invocation);
void add_score(CLI::App& app, Invocation& invocation);
void add_synth(CLI::App& app, Invocation& invocation);
void add_validate(CLI::App& app, Invocation& invocation);
void add_tune(CLI::App& app, Invocation& invocation);
void add_summarize(CLI::App& app, Invocation& invocation);
void add_stack(CLI::App& app, Invocation& invocation);
void add_run(CLI::App& app, Invocation& invocation);
void add_report(CLI::App& app, Invocation& invocation);
void add_fetch(CLI::App& app, Invocation& invocation);
void add_plan(CLI::App& app, Invocation& invocation);
void add_submit(CLI::App& app, Invocation& invocation);
void add_bench(CLI::App& app, Invocation& invocation);
void add_dineof(CLI::App& app, Invocation& invocation);

/// When `command` is chosen, `job` runs on all ranks.
void run_on_all_ranks(CLI::App& command, Invocation& invocation,
                      const std::function<void(const mpi::Communicator&)>& job);

/// The same for a job whose options record the command line.
template <class Options>
void run_on_all_ranks(CLI::App& command, Invocation& invocation, const std::shared_ptr<Options>& options,
                      void (*job)(const mpi::Communicator&, const Options&)) {
  options->command = invocation.command;
  run_on_all_ranks(command, invocation, [=](const mpi::Communicator& world) { job(world, *options); });
}

/// When `command` is chosen, one process prints what `answer` returns, and MPI is not started.
void print_answer(CLI::App& command, Invocation& invocation, const std::function<std::string()>& answer);

/// Adds a suggestion to the message for a misspelt command or option.
std::string explain(const CLI::App& app, const CLI::ParseError& error);

}  // namespace halocline::cli
