#include <sysexits.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "core/vectors.h"
#include "io/fs/signals.h"
#include "mpi/session.h"

namespace {

/// Turns a bare `halocline`, and `halocline help [COMMAND]`, into `--help`.
std::vector<std::string> with_help_spelt_out(std::vector<std::string> words) {
  if (!words.empty() && words.front() != "help") return words;
  if (!words.empty()) words.erase(words.begin());
  words.emplace_back("--help");
  return words;
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace halocline;
  if (const char* widest = std::getenv("HALOCLINE_VECTORS")) limit_vectors(parse_vector_set(widest));
  set_log_style(cli::log_style_for_this_process());

  cli::Parser parser(with_help_spelt_out({argv + 1, argv + argc}));
  try {
    const cli::Invocation& invocation = parser.parse();
    if (invocation.job) {
      const int status = mpi::run_job(invocation.job);
      return status != EXIT_SUCCESS && io::asked_to_stop() ? EX_TEMPFAIL : status;
    }
    set_log_style(LogStyle::silent);
    if (mpi::is_first_process()) std::cout << invocation.answer();
    return EXIT_SUCCESS;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return mpi::is_first_process() ? parser.app().exit(error) : 0;
    // Failing as a job does lets the message out before a launcher stops the other ranks.
    return mpi::run_job([&](const mpi::Communicator&) { throw std::runtime_error(cli::explain(parser.app(), error)); });
  }
} catch (const std::exception&) {
  std::cerr << "halocline: error: " << halocline::mpi::current_failure() << '\n';
  return EXIT_FAILURE;
}
