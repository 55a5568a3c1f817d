#include "cli/job_steps.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/commands.h"
#include "cli/job_options.h"
#include "core/error.h"
#include "core/text.h"
#include "jobs/validation/method_choice.h"

namespace halocline::cli {
namespace {

using jobs::Job;
using Entries = std::vector<io::JobEntry>;

const CLI::App& find_command(const CLI::App& app, const io::JobEntry& name) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->get_name() == "run") continue;
    if (command->get_name() == name.values.front()) return *command;
    names.push_back(command->get_name());
  }
  fail("line {}: there is no step '{}'; {}", name.line, name.values.front(), suggestion(name.values.front(), names));
}

/// A step's own keys must suit its command. The others must suit one of the steps that they reach.
void check_keys(const CLI::App& app, std::span<const io::JobStep> steps) {
  std::map<std::pair<Index, std::string>, std::set<const CLI::App*>> reached;
  for (const io::JobStep& step : steps) {
    const CLI::App& command = find_command(app, step.command);
    for (const io::JobEntry& entry : step.layers | std::views::join) reached[{entry.line, entry.key}].insert(&command);
  }
  for (const auto& [place, commands] : reached) {
    const auto& [line, key] = place;
    std::set<std::string> known;
    for (const CLI::App* command : commands) std::ranges::copy(get_keys(*command), std::inserter(known, known.end()));
    if (known.contains(key)) continue;
    fail("line {}: {} key '{}'; {}", line,
         commands.size() == 1 ? (*commands.begin())->get_name() + " has no" : "no step has a", key,
         suggestion(key, std::vector(known.begin(), known.end())));
  }
}

/// In the order of the command's options, so that positional arguments fall into place.
Entries entries_for(const CLI::App& command, const io::JobStep& step) {
  Entries entries;
  for (const std::string& key : get_keys(command)) {
    for (const Entries& layer : step.layers) {
      std::ranges::copy_if(layer, std::back_inserter(entries),
                           [&](const io::JobEntry& entry) { return entry.key == key; });
      if (std::ranges::contains(layer, key, &io::JobEntry::key)) break;
    }
  }
  return entries;
}

/// The parser takes any method and setting, and a mistake in one should not wait for its step's turn.
void check_methods(const CLI::App& command, const Entries& entries) {
  if (option_for(command, "add-sensor") == nullptr || option_for(command, "set") == nullptr) return;
  // A saved model names its own method.
  if (std::ranges::contains(entries, "model", &io::JobEntry::key)) return;
  const std::string key = option_for(command, "methods") != nullptr ? "methods" : "method";
  const auto chosen = std::ranges::find(entries, key, &io::JobEntry::key);
  const std::string names =
      chosen != entries.end() ? joined(chosen->values, ",") : option_for(command, key)->get_default_str();
  Index line = chosen != entries.end() ? chosen->line : 0;
  try {
    jobs::MethodChoice several(split(names, ", "));
    std::optional<Settings> single;
    if (key == "method") single.emplace(jobs::find_method(names).settings);
    for (const io::JobEntry& entry : entries) {
      if (entry.key != "set") continue;
      line = entry.line;
      for (const std::string& assignment : entry.values)
        single ? single->assign(assignment) : several.assign(assignment);
    }
  } catch (const Error& error) {
    fail("line {}: {}", line, error.what());
  }
}

void check_arguments(const std::vector<std::string>& arguments, const io::JobStep& step, const Entries& entries) try {
  Parser(arguments).parse();
} catch (const CLI::ParseError& error) {
  const std::string_view message = error.what();
  const auto blamed = std::ranges::find_if(entries, [&](const io::JobEntry& entry) {
    return message.contains("--" + entry.key + ":") || message.contains("--" + entry.key + " ");
  });
  fail("line {}: {}", blamed != entries.end() ? blamed->line : step.command.line, message);
}

void run_arguments(const std::vector<std::string>& arguments, const mpi::Communicator& world) {
  Parser parser(arguments);
  const Invocation& invocation = parser.parse();
  if (invocation.job) return invocation.job(world);
  world.run_and_propagate_errors([&] {
    if (world.is_root()) std::cout << invocation.answer() << std::flush;
  });
}

void add_step(const CLI::App& command, const io::JobStep& written, Job& job) {
  const std::vector<std::string> no_effect_on_results = {"threads", "memory", "scratch",
                                                         "cache",   "resume", "checkpoint-every"};
  const Entries entries = entries_for(command, written);
  std::vector<std::string> arguments = {command.get_name()};
  jobs::Step step{.number = std::ssize(job.steps) + 1,
                  .line = written.command.line,
                  .region = written.region,
                  .period = written.period,
                  .settings = arguments};
  for (const io::JobEntry& entry : entries) {
    const CLI::Option& option = *option_for(command, entry.key);
    for (const std::string& value : typed_values(option, entry)) {
      const std::vector<std::string> typed = arguments_for(option, entry, value);
      arguments.insert(arguments.end(), typed.begin(), typed.end());
      if (std::ranges::contains(no_effect_on_results, entry.key)) continue;
      step.settings.insert(step.settings.end(), typed.begin(), typed.end());
      if (entry.key == "output") {
        step.output = std::filesystem::path(value).lexically_normal();
      } else {
        (option.nonpositional() ? step.mentions : step.inputs).push_back(value);
      }
    }
  }
  step.arguments = arguments;
  check_methods(command, entries);
  check_arguments(arguments, written, entries);
  const auto rival = std::ranges::find(job.steps, step.output.native(),
                                       [](const jobs::Step& other) -> auto& { return other.output.native(); });
  if (!step.output.empty() && rival != job.steps.end())
    fail("line {}: {} and {} both write {}; give each its own output", written.command.line, rival->label(),
         step.label(), step.output.string());
  step.run = [arguments](const mpi::Communicator& world) { run_arguments(arguments, world); };
  job.steps.push_back(std::move(step));
}

}  // namespace

Job load_job(const std::filesystem::path& file) {
  const std::vector<io::JobStep> steps = io::read_job_file(file);
  const Parser commands({});
  Job job{.directory = std::filesystem::absolute(file).parent_path()};
  try {
    check_keys(commands.app(), steps);
    for (const io::JobStep& step : steps) add_step(find_command(commands.app(), step.command), step, job);
  } catch (const Error& error) {
    fail("{}, {}", file.string(), error.what());
  }
  return job;
}

}  // namespace halocline::cli
