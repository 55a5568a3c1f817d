#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "io/config/job_file.h"

/// How the keys of a job file stand for a command's options.
namespace halocline::cli {

/// The long names of the options, and those of the positional arguments in lower case.
std::vector<std::string> get_keys(const CLI::App& command);

/// Null if the command has none.
const CLI::Option* option_for(const CLI::App& command, const std::string& key);

/// The entry's values as a user would type them: a list is given one by one, or joined if the option takes it whole.
std::vector<std::string> typed_values(const CLI::Option& option, const io::JobEntry& entry);

/// The arguments for one such value. A flag that is false has none.
std::vector<std::string> arguments_for(const CLI::Option& option, const io::JobEntry& entry, const std::string& value);

}  // namespace halocline::cli
