#include "io/table/csv_writer.h"

#include <cmath>
#include <format>

#include "core/text.h"

namespace halocline::io {
namespace {

std::string spelled(Index number) { return std::to_string(number); }
std::string spelled(double number) { return std::isnan(number) ? "" : std::format("{:.9g}", number); }

std::string spelled(const std::string& text) {
  const bool formula = trimmed(text).find_first_of("=+-@") == 0 && !parse_number(text);
  std::string cell = formula ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace

void CsvWriter::add_row(const std::vector<Cell>& cells) {
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) text_ += ',';
    text_ += std::visit([](const auto& value) { return spelled(value); }, cell);
  }
  text_ += '\n';
}

}  // namespace halocline::io
