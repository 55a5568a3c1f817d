#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "mpi/communicator.h"

namespace halocline::jobs {

/// One command of a job.
struct Step {
  /// From 1, through the whole job.
  Index number = 0;
  /// Of its command in the file. Steps that share it differ only in their region or period.
  Index line = 0;
  /// Either may be empty.
  std::string region;
  std::string period;
  /// Its command line, from the command's name on.
  std::vector<std::string> arguments;
  /// The arguments that can change the result.
  std::vector<std::string> settings;
  /// What it reads, and the other values that may name files, read or written.
  std::vector<std::string> inputs;
  std::vector<std::string> mentions;
  /// Empty for a command that only prints.
  std::filesystem::path output;
  std::function<void(const mpi::Communicator&)> run;

  /// As in `fill (upper bay, 2024)`.
  [[nodiscard]] std::string label() const;
};

struct Job {
  /// Where its paths start.
  std::filesystem::path directory;
  std::vector<Step> steps;
};

/// Empty lists choose every step.
struct StepChoice {
  std::vector<Index> numbers;
  /// Each must be a step's command, region or period.
  std::vector<std::string> names;
};

/// Fails if it chooses none.
std::vector<Step> chosen_steps(const Job& job, const StepChoice& choice);

/// Runs the steps in order. Unless forced, it skips those whose settings and files are as they were when they last
/// finished. Collective.
void run_job(const mpi::Communicator& world, const Job& job, const StepChoice& choice, bool force);

}  // namespace halocline::jobs
