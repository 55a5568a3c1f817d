#include "support/text_files.h"

#include <fstream>
#include <sstream>

#include "core/error.h"

namespace halocline::test {

std::string read_text(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read {}", path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<CsvRow> read_csv(const std::filesystem::path& path) {
  std::istringstream lines(read_text(path));
  std::string header;
  std::getline(lines, header);
  std::vector<CsvRow> rows;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream names(header);
    std::istringstream cells(line);
    CsvRow& row = rows.emplace_back();
    for (std::string name; std::getline(names, name, ',');) std::getline(cells, row[name], ',');
  }
  return rows;
}

}  // namespace halocline::test
