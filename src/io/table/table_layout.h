#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/table/table_cells.h"

namespace halocline::io {

struct TableColumn {
  /// As the file has it, and without any units in brackets.
  std::string heading;
  std::string name;
  std::string units;
  /// Numbers that stand for a missing value.
  std::vector<double> missing;
  /// The column of NERRS quality flags that judges this one, or -1.
  Index flags = -1;
  /// The value of a column that the file's header gives once for all rows.
  std::string constant;
};

/// Which cells are data, and what the file's format says about them.
struct TableLayout {
  /// Knows delimited text, USGS RDB, SeaBASS, NDBC, ERDDAP CSV and NERRS. `file` is for messages.
  static TableLayout of(const std::string& file, std::string_view text);

  /// Whether a cell says that its value is missing, in a word such as `NA`.
  [[nodiscard]] bool is_missing_word(std::string_view cell) const;

  Cells cells;
  std::vector<TableColumn> columns;
  std::vector<Cells::Record> rows;
  Index header_line = 1;
  /// In lower case, beside the usual ones.
  std::vector<std::string> missing_words;
  /// NERRS writes the month first, and local standard time.
  bool nerrs = false;
};

}  // namespace halocline::io
