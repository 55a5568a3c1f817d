#include "io/table/table_output.h"

#include <cmath>
#include <format>
#include <utility>

namespace halocline::io {

std::string extended_csv(const DataTable& table, const std::vector<std::string>& added,
                         const std::function<CsvWriter::Cell(Index, Index)>& added_cell) {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> columns;
  for (Index column = 0; column < table.columns(); ++column) {
    header.push_back(table.column(column).heading);
    columns.push_back(table.plain_cells(column));
  }
  header.insert(header.end(), added.begin(), added.end());
  CsvWriter csv(header);
  std::vector<CsvWriter::Cell> cells;
  for (Index row = 0; row < table.rows(); ++row) {
    cells.clear();
    for (std::vector<std::string>& column : columns) cells.emplace_back(std::move(column[row]));
    for (Index column = 0; column < std::ssize(added); ++column) cells.push_back(added_cell(row, column));
    csv.add_row(cells);
  }
  return csv.text();
}

CsvWriter::Cell float_cell(float value) { return std::isfinite(value) ? std::format("{}", value) : ""; }

}  // namespace halocline::io
