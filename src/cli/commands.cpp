#include "cli/commands.h"

#include <format>
#include <vector>

#include "cli/commands/table_commands.h"
#include "core/shell.h"
#include "core/text.h"
#include "jobs/provenance.h"

namespace halocline::cli {

Parser::Parser(std::vector<std::string> arguments)
    : arguments_(std::move(arguments)),
      invocation_{.command = make_command_line(arguments_)},
      app_("Halocline fills the cloud gaps in satellite images of the sea.", "halocline") {
  app_.set_version_flag("--version", jobs::describe_build,
                        "Print the version, the libraries and the vector instructions");
  app_.require_subcommand(1);
  app_.get_formatter()->enable_footer_formatting(false);
  for (const auto add :
       {add_fill, add_info, add_validate, add_tune, add_stack, add_fetch, add_summarize, add_report, add_score,
        add_synth, add_table_commands, add_run, add_plan, add_submit, add_bench, add_dineof}) {
    add(app_, invocation_);
    // A job parses each of its steps, and declaring the commands is most of that work.
    if (!arguments_.empty() && app_.get_subcommand_no_throw(arguments_.front()) != nullptr) return;
  }
  app_.footer("Start with:\n  halocline fill cloudy.nc -o filled.nc\nEach command has a --help with an example.");
}

const Invocation& Parser::parse() {
  app_.parse(std::vector(arguments_.rbegin(), arguments_.rend()));
  return invocation_;
}

std::string make_command_line(const std::vector<std::string>& arguments) {
  std::string command = "halocline";
  for (const std::string& argument : arguments) command += " " + shell_word(argument);
  return command;
}

void run_on_all_ranks(CLI::App& command, Invocation& invocation,
                      const std::function<void(const mpi::Communicator&)>& job) {
  command.callback([&invocation, job] { invocation.job = job; });
}

void print_answer(CLI::App& command, Invocation& invocation, const std::function<std::string()>& answer) {
  command.callback([&invocation, answer] { invocation.answer = answer; });
}

std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> known;
  for (const CLI::App* other : command.get_subcommands({})) known.push_back(other->get_name());
  for (const std::string& word : command.remaining()) {
    if (&command == &app) return std::format("there is no command '{}'; {}", word, suggestion(word, known));
    if (!word.starts_with('-')) continue;
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    const std::string name = word.substr(0, word.find('='));
    return std::format("{} has no option '{}'; {}", command.get_name(), name, suggestion(name, known));
  }
  return std::format("{}; see halocline {}--help", error.what(), &command == &app ? "" : command.get_name() + " ");
}

}  // namespace halocline::cli
