#include "cli/terminal.h"

#include <unistd.h>

#include <filesystem>
#include <format>
#include <string>

#include "mpi/session.h"

namespace halocline::cli {
namespace {

/// What one of the parent process's entries in /proc points to.
std::string parent_link(const char* entry) {
  std::error_code ignored;
  return std::filesystem::read_symlink(std::format("/proc/{}/{}", getppid(), entry), ignored);
}

bool launcher_has_terminal() {
  const std::string program = std::filesystem::path(parent_link("exe")).filename();
  const std::string errors = parent_link("fd/2");
  const bool is_mpirun = program == "prte" || program == "prterun" || program == "orterun";
  return is_mpirun && (errors.starts_with("/dev/pts/") || errors.starts_with("/dev/tty"));
}

}  // namespace

LogStyle log_style_for_this_process() {
  if (!mpi::is_first_process()) return LogStyle::silent;
  return isatty(STDERR_FILENO) != 0 || launcher_has_terminal() ? LogStyle::terminal : LogStyle::lines;
}

}  // namespace halocline::cli
