#pragma once

#include <filesystem>

namespace halocline::test {

/// Writes small stand-ins for the files that the manual's commands name: 40 days of a bay, and samples from it.
void write_manual_files(const std::filesystem::path& directory);

}  // namespace halocline::test
