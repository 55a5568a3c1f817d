#include "io/table/table_layout.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <ranges>
#include <set>
#include <span>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/table/table_services.h"

namespace halocline::io {
namespace {

using Records = std::span<const Cells::Record>;

constexpr std::size_t kSampledRecords = 300;
constexpr Index kMaxColumns = 30000;

bool starts_like_number(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-.");
  return first != std::string_view::npos && std::isdigit(static_cast<unsigned char>(cell[first])) != 0 &&
         !cell.starts_with("1/s") && !cell.starts_with("1/m");
}

bool looks_like_units(std::string_view cell) {
  const std::string lower = lowercase(cell);
  return lower.find_first_of("/^%([") != std::string::npos || lower.starts_with("deg") || lower.contains("°") ||
         lower.contains("-1") || lower.contains("-2") || lower.contains("-3") ||
         std::ranges::contains(split("utc m km s c k psu ppt ppm ntu fnu hpa unit units none", " "), lower);
}

Index filled_cells(const Cells& cells, const Cells::Record& record) {
  return record.size - std::ranges::count(cells.all_of(record), "");
}

/// The header is the first record that fills most of the columns. Titles and export details above it fill few.
Index find_header(const Cells& cells, Records records) {
  std::vector<Index> filled;
  for (const Cells::Record& record : records) filled.push_back(filled_cells(cells, record));
  const Index width = std::ranges::max(filled);
  for (Index at = 0;; ++at) {
    // R and pandas leave the column of row numbers unnamed.
    const Index named = filled[at] + (cells.at(records[at], 0).empty() ? 1 : 0);
    const auto same_size = std::ranges::count(records, records[at].size, &Cells::Record::size);
    const bool unpadded_and_usual = named > 1 && named == records[at].size && 2 * same_size > std::ssize(records);
    if (unpadded_and_usual || (2 * named > width && named >= std::min<Index>(width, 3))) return at;
  }
}

/// The words that the first record has where all later ones have numbers or dates. Empty if it has a number there.
std::vector<std::string_view> words_above_numbers(const TableLayout& layout, Records records) {
  std::vector<std::string_view> words;
  for (Index column = 0; column < records.front().size; ++column) {
    Index numbers = 0;
    for (const Cells::Record& record : records.subspan(1)) {
      const std::string_view cell = layout.cells.at(record, column);
      if (!layout.is_missing_word(cell)) numbers += starts_like_number(cell) ? 1 : -1;
    }
    const std::string_view cell = layout.cells.at(records.front(), column);
    if (numbers <= 0 || layout.is_missing_word(cell) || cell == "1") continue;
    if (starts_like_number(cell) && !cell.starts_with("1e-")) return {};
    words.push_back(cell);
  }
  return words;
}

/// Returns the number of records above the data.
Index read_header(const std::string& file, TableLayout& layout) {
  const Records all = layout.cells.records();
  const Records top = all.first(std::min(all.size(), kSampledRecords));
  Index header = find_header(layout.cells, top);
  const auto words_below = [&] {
    return header + 2 < std::ssize(top) ? words_above_numbers(layout, top.subspan(header + 1))
                                        : std::vector<std::string_view>();
  };
  const auto are_units = [](const std::vector<std::string_view>& words) {
    // Names do not repeat, and units often do.
    const bool repeated = std::set(words.begin(), words.end()).size() < words.size();
    return std::ranges::count_if(words, looks_like_units) >=
           (repeated || words.empty() ? 1 : ceil_div(std::ssize(words), 2));
  };
  // A row of group names may lie above the names.
  if (const auto words = words_below(); words.size() > 1 && words[0] != words[1] && !are_units(words)) ++header;

  const std::vector<std::string> names = layout.cells.all_of(top[header]);
  if (std::ranges::all_of(names, [](const std::string& name) { return name.empty() || starts_like_number(name); }))
    fail("{}, line {}: there are numbers where the names of the columns should be; add a header", file,
         top[header].line);
  layout.header_line = top[header].line;
  for (const std::string& name : names) layout.columns.push_back({.heading = name});
  if (header + 1 < std::ssize(top) && is_rdb_types(layout.cells.all_of(top[header + 1]))) {
    describe_rdb(layout);
    return header + 2;
  }
  // Dashes underline the names, or stand for no units.
  if (header + 1 < std::ssize(top) &&
      trimmed(joined(layout.cells.all_of(top[header + 1]), "")).find_first_not_of('-') == std::string::npos)
    return header + 2;
  if (!are_units(words_below())) return header + 1;
  for (Index column = 0; column < std::ssize(names); ++column)
    layout.columns[column].units = layout.cells.at(top[header + 1], column);
  log_info("{}, line {}: taken as the units", file, top[header + 1].line);
  return header + 2;
}

void split_off_units(TableColumn& column) {
  column.name = column.heading;
  const std::size_t open = column.heading.find(column.heading.ends_with(')') ? " (" : " [");
  if (open == std::string::npos || !(column.heading.ends_with(')') || column.heading.ends_with(']'))) return;
  column.name = trimmed(column.heading.substr(0, open));
  column.units = column.heading.substr(open + 2, column.heading.size() - open - 3);
}

/// Leaves out comments, and the header where it comes again in files that were joined.
void find_rows(const std::string& file, Index above, TableLayout& layout) {
  const Cells& cells = layout.cells;
  const Records all = cells.records();
  const Index width = std::ssize(layout.columns);
  Index short_rows = 0;
  layout.rows.reserve(all.size());
  for (const Cells::Record& record : all.subspan(above)) {
    const std::string_view first = cells.at(record, 0);
    if (record.size != width && (first.starts_with('#') || first.starts_with("```"))) continue;
    const auto repeats = [&](const Cells::Record& top) {
      return cells.at(top, 0) == first && cells.at(top, 1) == cells.at(record, 1) &&
             cells.all_of(top) == cells.all_of(record);
    };
    if (std::ranges::any_of(all.first(above), repeats)) continue;
    for (Index extra = width; extra < record.size; ++extra) {
      if (cells.at(record, extra).empty()) continue;
      fail("{}, line {}: it has {} cells, and the header has {}; put a cell that holds the separator in quotes", file,
           record.line, record.size, width);
    }
    const TableColumn* lacking = record.size < width ? &layout.columns[record.size] : nullptr;
    if (lacking != nullptr && !lacking->heading.empty() && lacking->constant.empty()) ++short_rows;
    layout.rows.push_back(record);
  }
  if (short_rows > 0) log_info("{}: {} rows end early; their last cells are taken as empty", file, short_rows);
  if (layout.rows.empty()) fail("{} has a header and no rows", file);

  const std::vector<std::string> last = cells.all_of(layout.rows.back());
  const std::vector<std::string> totals = split("total totals total: sum mean average", " ");
  const auto is_total = [&](const std::string& cell) { return std::ranges::contains(totals, lowercase(cell)); };
  const Index label = std::ranges::find_if(last, is_total) - last.begin();
  const auto labelled = [&](const Cells::Record& row) { return is_total(std::string(cells.at(row, label))); };
  if (label < std::ssize(last) && layout.rows.size() > 1 && std::ranges::count_if(layout.rows, labelled) == 1) {
    log_info("{}, line {}: left out, as a row of totals", file, layout.rows.back().line);
    layout.rows.pop_back();
  }
}

}  // namespace

bool TableLayout::is_missing_word(std::string_view cell) const {
  constexpr std::array<std::string_view, 9> kUsual = {"", "na", "n/a", "#n/a", "nan", "null", "-", "--", "."};
  if (cell.size() > 4 && missing_words.empty()) return false;
  const std::string lower = lowercase(cell);
  return std::ranges::contains(kUsual, lower) || std::ranges::contains(missing_words, lower);
}

TableLayout TableLayout::of(const std::string& file, std::string_view text) {
  TableLayout layout;
  Index above = 0;
  if (!read_seabass(file, text, layout) && !read_ndbc(file, text, layout)) {
    std::string_view rest = text;
    const std::string_view first = trimmed(take_line(rest));
    const bool told = first.size() == 5 && first.starts_with("sep=");
    layout.cells = told ? Cells(rest, first.back(), 2) : Cells(text, guess_separator(text));
    if (layout.cells.records().empty()) fail("{} holds no table", file);
    above = read_header(file, layout);
  }
  if (const Index line = layout.cells.open_quote_line(); line > 0)
    fail("{}, line {}: a quote opens and never closes", file, line);
  if (std::ssize(layout.columns) > kMaxColumns) fail("{} has over {} columns", file, kMaxColumns);
  find_rows(file, above, layout);

  const auto last_is_blank = [&] {
    const auto blank = [&](const Cells::Record& row) {
      return layout.cells.at(row, std::ssize(layout.columns) - 1).empty();
    };
    return layout.columns.back().heading.empty() && std::ranges::all_of(layout.rows, blank);
  };
  while (last_is_blank()) layout.columns.pop_back();
  std::ranges::for_each(layout.columns, split_off_units);
  describe_nerrs(layout);
  return layout;
}

}  // namespace halocline::io
