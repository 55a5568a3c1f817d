#include "io/fs/paths.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/error.h"

namespace halocline::io {

VariablePath VariablePath::parse(std::string_view text) {
  const std::size_t mark = text.rfind('#');
  if (mark == std::string_view::npos || access(std::string(text).c_str(), F_OK) == 0) return {text, ""};
  return {text.substr(0, mark), std::string(text.substr(mark + 1))};
}

void require_readable_file(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0) fail("cannot read {}: {}", path.string(), system_cause());
  if (!std::filesystem::is_regular_file(path)) fail("cannot read {}: it is not a file", path.string());
  if (std::filesystem::file_size(path) == 0) fail("{} is empty", path.string());
}

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace halocline::io
