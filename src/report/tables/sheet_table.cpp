#include "report/tables/sheet_table.h"

#include <algorithm>

namespace halocline::report {
namespace {

std::string readable(const std::string& text) { return text; }
std::string readable(Index count) { return grouped(count); }
std::string readable(double number) { return rounded(number); }

}  // namespace

TextTable shown(std::string title, const Sheet& sheet, Index text_columns, bool folded) {
  const auto as_text = [](const io::CsvWriter::Cell& cell) {
    return std::visit([](const auto& value) { return readable(value); }, cell);
  };
  TextTable table{std::move(title), sheet.header, {}, text_columns, folded};
  for (const auto& cells : sheet.rows)
    std::ranges::transform(cells, std::back_inserter(table.rows.emplace_back()), as_text);
  return table;
}

}  // namespace halocline::report
