#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/index.h"

namespace halocline::io {

/// Builds a CSV table in which text stays text: a cell that a spreadsheet would run gets a leading apostrophe.
class CsvWriter {
 public:
  /// NaN becomes an empty cell.
  using Cell = std::variant<std::string, double, Index>;

  explicit CsvWriter(const std::vector<std::string>& header) { add_row({header.begin(), header.end()}); }

  void add_row(const std::vector<Cell>& cells);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace halocline::io
