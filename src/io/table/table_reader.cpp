#include "io/table/table_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"

namespace halocline::io {
namespace {

constexpr double kNoNumber = std::numeric_limits<double>::infinity();
constexpr Index kSampledRows = 5000;

bool names_identifier(const std::string& name) {
  const std::vector<std::string> words = split(lowercase(name), "_-.: ");
  const std::vector<std::string> known =
      split("station stationid stationcode stn site siteid cast cruise sample id no number code cd index row", " ");
  return words.empty() || words.front() == "unnamed" || std::ranges::contains(known, words.back());
}

bool has_leading_zero(std::string_view cell) {
  return cell.size() > 2 && cell[0] == '0' && cell.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

DataTable::DataTable(const std::filesystem::path& path, const TableOptions& options)
    : DataTable(path.string(), read_table_text(path), options) {}

DataTable::DataTable(std::string file, std::string_view text, TableOptions options)
    : file_(std::move(file)), options_(std::move(options)), layout_(TableLayout::of(file_, text)) {
  for (const std::string& code : options_.missing) {
    if (const std::optional<double> number = parse_number(code)) {
      for (TableColumn& one : layout_.columns) one.missing.push_back(*number);
    } else {
      layout_.missing_words.push_back(lowercase(code));
    }
  }
  for (const std::string& condition : options_.where) keep_rows_where(condition);
}

std::string_view DataTable::text(Index row, Index column) const {
  const std::string& constant = layout_.columns[column].constant;
  return constant.empty() ? layout_.cells.at(layout_.rows[row], column) : constant;
}

std::optional<Index> DataTable::find(std::string_view name) const {
  const std::string lower = lowercase(name);
  for (const bool exact : {true, false}) {
    const auto named = [&](const TableColumn& one) {
      return exact ? one.heading == name : lowercase(one.heading) == lower || lowercase(one.name) == lower;
    };
    const auto found = std::ranges::find_if(layout_.columns, named);
    if (found == layout_.columns.end()) continue;
    if (std::any_of(found + 1, layout_.columns.end(), named))
      fail("{} has several columns named '{}'; rename all but one", file_, name);
    return found - layout_.columns.begin();
  }
  return std::nullopt;
}

std::optional<Index> DataTable::find_any(std::string_view names) const {
  for (const std::string& name : split(names, ",")) {
    if (const std::optional<Index> found = find(name)) return found;
  }
  return std::nullopt;
}

Index DataTable::require(std::string_view name) const {
  if (const std::optional<Index> found = find(name)) return *found;
  std::vector<std::string> names(columns());
  std::ranges::transform(layout_.columns, names.begin(), &TableColumn::name);
  fail("{}, line {}: the header has no column '{}'; {}", file_, layout_.header_line, name, suggestion(name, names));
}

void DataTable::refuse(Index row, Index column, std::string_view problem) const {
  fail("{}, line {}, column '{}': '{}' {}", file_, line(row), layout_.columns[column].name,
       text(row, column).substr(0, 80), problem);
}

bool DataTable::holds_numbers(Index column) const {
  if (names_identifier(layout_.columns[column].name)) return false;
  Index numbers = 0;
  Index seen = 0;
  for (Index row = 0; row < rows() && seen < kSampledRows; ++row) {
    const std::string_view cell = text(row, column);
    if (has_leading_zero(cell)) return false;
    if (layout_.is_missing_word(cell)) continue;
    ++seen;
    numbers += read_number(cell, DecimalMark::point) || read_number(cell, DecimalMark::comma) ? 1 : 0;
  }
  return 2 * numbers > seen;
}

DecimalMark DataTable::mark_shown_in(Index column, Index max_rows) const {
  for (Index row = 0; row < std::min(rows(), max_rows); ++row) {
    if (const DecimalMark mark = mark_shown_by(text(row, column)); mark != DecimalMark::unknown) return mark;
  }
  return DecimalMark::unknown;
}

std::vector<double> DataTable::lenient_numbers(Index column) const {
  DecimalMark mark = options_.decimal != DecimalMark::unknown ? options_.decimal : mark_shown_in(column, kSampledRows);
  // Other columns may settle 1,234. They settle 1.234 only as a fraction: tables are often pasted together.
  DecimalMark elsewhere = DecimalMark::unknown;
  for (Index other = 0; other < columns() && mark == DecimalMark::unknown && elsewhere == mark; ++other)
    elsewhere = mark_shown_in(other, 200);
  for (Index row = 0; row < rows() && mark == DecimalMark::unknown; ++row) {
    const std::string_view cell = text(row, column);
    const bool comma = cell.contains(',');
    if (!comma && (elsewhere != DecimalMark::comma || !cell.contains('.'))) continue;
    mark = mark_shown_by(cell);
    if (mark != DecimalMark::unknown || !read_number(cell, DecimalMark::point)) continue;
    if (!comma || elsewhere == DecimalMark::unknown)
      refuse(row, column, "may have thousands or decimals; say which with --decimal point or --decimal comma");
    mark = elsewhere;
  }
  std::vector<double> values(rows());
  parallel_for(
      rows(),
      [&](Index row) {
        const std::string_view cell = text(row, column);
        const std::optional<double> number = cell.empty() ? std::nullopt : read_number(cell, mark);
        values[row] = number ? *number : layout_.is_missing_word(cell) ? std::nan("") : kNoNumber;
      },
      4096);
  return values;
}

void DataTable::remove_codes(Index column, std::span<double> values) const {
  constexpr std::array<double, 9> kConventionalCodes = {-999,     -999.9, -999.99, -9999, -9999.9,
                                                        -9999.99, -99999, -999999, -32767};
  const TableColumn& described = layout_.columns[column];
  Index coded = 0;
  Index flagged = 0;
  for (Index row = 0; row < rows(); ++row) {
    if (!std::isfinite(values[row])) continue;
    const std::string_view flag = described.flags < 0 ? "" : text(row, described.flags);
    const bool rejected = flag.starts_with("<-") || (flag.starts_with("<1>") && !options_.keep_suspect);
    if (!rejected && !std::ranges::contains(kConventionalCodes, values[row]) &&
        !std::ranges::contains(described.missing, values[row]))
      continue;
    ++(rejected ? flagged : coded);
    values[row] = std::nan("");
  }
  if (coded > 0) log_info("{}: {} values of '{}' are codes for a missing one", file_, coded, described.name);
  if (flagged > 0) log_info("{}: {} values of '{}' are flagged, and taken as missing", file_, flagged, described.name);
}

std::vector<double> DataTable::numbers(Index column) const {
  std::vector<double> values = lenient_numbers(column);
  if (const auto bad = std::ranges::find(values, kNoNumber); bad != values.end())
    refuse(bad - values.begin(), column, "is not a number; correct it, or name it with --missing");
  remove_codes(column, values);
  return values;
}

std::vector<std::string> DataTable::plain_cells(Index column) const {
  std::vector<std::string> cells(rows());
  for (Index row = 0; row < rows(); ++row) cells[row] = text(row, column);
  if (!holds_numbers(column)) return cells;
  std::vector<double> values = lenient_numbers(column);
  remove_codes(column, values);
  for (Index row = 0; row < rows(); ++row) {
    if (values[row] == kNoNumber || parse_number(cells[row]) == values[row]) continue;
    cells[row] = std::isnan(values[row]) ? "" : std::format("{}", values[row]);
  }
  return cells;
}

}  // namespace halocline::io
