#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/table_dates.h"
#include "io/table/table_layout.h"
#include "io/table/table_numbers.h"

namespace halocline::io {

/// What the user says about a table. All of it is optional.
struct TableOptions {
  /// Conditions such as `layer=S`, `station=A,B` or `depth<10`, which a row must all meet.
  std::vector<std::string> where;
  /// More words or numbers that stand for a missing value.
  std::vector<std::string> missing;
  DecimalMark decimal = DecimalMark::unknown;
  DateOrder date_order = DateOrder::unknown;
  /// For times that name no zone. By default they are UTC.
  std::string time_zone;
  /// One column, or a date and a clock time.
  std::vector<std::string> time_columns;
  std::string latitude_column;
  std::string longitude_column;
  bool keep_suspect = false;
};

/// A table of any layout that we know. Cells are text until they are asked for as numbers or times.
class DataTable {
 public:
  DataTable(const std::filesystem::path& path, const TableOptions& options);
  /// `file` is for messages.
  DataTable(std::string file, std::string_view text, TableOptions options);

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const TableOptions& options() const { return options_; }
  [[nodiscard]] const TableLayout& layout() const { return layout_; }
  [[nodiscard]] Index rows() const { return std::ssize(layout_.rows); }
  [[nodiscard]] Index columns() const { return std::ssize(layout_.columns); }
  [[nodiscard]] const TableColumn& column(Index index) const { return layout_.columns[index]; }
  [[nodiscard]] Index line(Index row) const { return layout_.rows[row].line; }
  [[nodiscard]] std::string_view text(Index row, Index column) const;

  /// By its name in any letter case, with or without its units. Fails if several have that name.
  [[nodiscard]] std::optional<Index> find(std::string_view name) const;
  /// The first of these names that the table has.
  [[nodiscard]] std::optional<Index> find_any(std::string_view names) const;
  [[nodiscard]] Index require(std::string_view name) const;

  /// Whether most of its values are numbers, and it does not hold the numbers of stations or the like.
  [[nodiscard]] bool holds_numbers(Index column) const;
  /// NaN where a value is missing or flagged. Fails at a cell that is no number.
  [[nodiscard]] std::vector<double> numbers(Index column) const;
  /// For writing a column out again: numbers get a decimal point, and missing codes become empty. Text stays as it is.
  [[nodiscard]] std::vector<std::string> plain_cells(Index column) const;

  /// Fails with the file, line, column and cell, followed by `problem`.
  [[noreturn]] void refuse(Index row, Index column, std::string_view problem) const;

 private:
  [[nodiscard]] DecimalMark mark_shown_in(Index column, Index max_rows) const;
  /// A cell that is no number becomes infinite.
  [[nodiscard]] std::vector<double> lenient_numbers(Index column) const;
  void remove_codes(Index column, std::span<double> values) const;
  void keep_rows_where(std::string_view condition);

  std::string file_;
  TableOptions options_;
  TableLayout layout_;
};

}  // namespace halocline::io
