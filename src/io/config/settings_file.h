#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/settings.h"

namespace halocline::io {

/// Calls `use` with each key of a flat TOML file, and its value or list of values. An error names its line.
void read_keys(const std::filesystem::path& path,
               const std::function<void(const std::string& key, const std::vector<std::string>& values)>& use);

/// Applies the `key = value` lines of a TOML file. An error names its line.
void read_settings_file(const std::filesystem::path& path, Settings& settings);

}  // namespace halocline::io
