#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace halocline::test {

std::string read_text(const std::filesystem::path& path);

/// Each row by the names of the columns. No cell may hold a comma.
using CsvRow = std::map<std::string, std::string>;
std::vector<CsvRow> read_csv(const std::filesystem::path& path);

}  // namespace halocline::test
