#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/fs/paths.h"

namespace halocline::io {

/// The files that inputs name, each once and in the order of their paths. An input is a file, a directory, a glob or
/// `@LIST`, perhaps with `#VAR`. `variable` stands in where there is none.
std::vector<VariablePath> list_files(std::span<const std::string> inputs, const std::string& variable);

/// Every file that reading one input may touch. What cannot be listed is left out.
std::vector<std::filesystem::path> list_input_files(const std::string& input);

}  // namespace halocline::io
