#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace halocline::io {

/// A file, and perhaps a variable in it.
struct VariablePath {
  std::filesystem::path file;
  std::string variable;

  /// Reads `FILE` or `FILE#VAR`. A file that really has `#` in its name is taken whole.
  static VariablePath parse(std::string_view text);
};

/// Fails with the reason why not.
void require_readable_file(const std::filesystem::path& path);

/// The text for the last failed system call.
std::string system_cause();

}  // namespace halocline::io
