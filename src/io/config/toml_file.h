#pragma once

// Without NDEBUG, toml++ 3.3 asserts on some malformed headers, just before it would report them.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace halocline::io {

/// Refuses a file that is past the limits, or is not TOML. The error names the file, and the line if there is one.
toml::table read_toml(const std::filesystem::path& path);

/// A value, or each of a list, as it would be typed on the command line. Empty if a table or a further list is there.
std::optional<std::vector<std::string>> get_texts(const toml::node& node);

}  // namespace halocline::io
