#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/table/csv_writer.h"
#include "io/table/table_reader.h"

namespace halocline::io {

/// A table as plain CSV, with every row in order and more columns at its right. `added_cell` gets a row and the number
/// of an added column.
std::string extended_csv(const DataTable& table, const std::vector<std::string>& added,
                         const std::function<CsvWriter::Cell(Index, Index)>& added_cell);

/// The fewest digits that give the same float again.
CsvWriter::Cell float_cell(float value);

}  // namespace halocline::io
