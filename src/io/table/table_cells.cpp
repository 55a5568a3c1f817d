#include "io/table/table_cells.h"

#include <zlib.h>

#include <algorithm>
#include <map>
#include <memory>

#include "core/error.h"
#include "core/text.h"
#include "io/fs/paths.h"

namespace halocline::io {
namespace {

/// Cells are found by 32-bit offsets.
constexpr std::size_t kMaxTextSize = 4'000'000'000;

bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

std::size_t after_line_end(std::string_view text, std::size_t at) {
  return std::min(text.size(), at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
}

/// Without blanks at its ends, no-break spaces included.
std::string_view unpadded(std::string_view cell) {
  const auto plain = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (cell.empty() || (plain(cell.front()) && plain(cell.back()))) return cell;
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  cell = trimmed(cell);
  while (cell.starts_with(kNoBreakSpace)) cell = trimmed(cell.substr(2));
  while (cell.ends_with(kNoBreakSpace)) cell = trimmed(cell.substr(0, cell.size() - 2));
  return cell;
}

}  // namespace

std::string read_table_text(const std::filesystem::path& path) {
  require_readable_file(path);
  const std::string name = path.string();
  const std::size_t size = std::filesystem::file_size(path);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) fail("cannot read {}: {}", name, system_cause());
  std::string text;
  text.reserve(std::min(size, kMaxTextSize));
  std::vector<char> piece(std::size_t{1} << 20U);
  for (int count = 0; (count = gzread(file.get(), piece.data(), static_cast<unsigned>(piece.size()))) > 0;) {
    text.append(piece.data(), count);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) fail("{} is UTF-16; save it as UTF-8 CSV", name);
    if (text.starts_with("PK\3\4") || text.starts_with("\xD0\xCF\x11\xE0"))
      fail("{} is a workbook or a zip archive; save the sheet as CSV", name);
    if (text.starts_with("\x89HDF") || text.starts_with("CDF\1") || text.starts_with("CDF\2"))
      fail("{} is a netCDF file, where a table is needed", name);
    if (std::max(size, text.size()) > kMaxTextSize) fail("{} holds over 4 GB of text; split it", name);
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK) fail("{} is damaged or cut short; copy it again", name);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, ends_line));
  text.remove_prefix(after_line_end(text, line.size()));
  return line;
}

std::size_t Cells::add_quoted(std::string_view text, std::size_t at, Index& line) {
  const std::size_t start = text_.size();
  for (++at; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\"\"")) {
      ++at;
    } else if (text[at] == '"') {
      const std::string_view content = std::string_view(text_).substr(start);
      line += std::ranges::count(content, '\n');
      const std::string kept(unpadded(content));
      text_.replace(start, content.size(), kept);
      return at + 1;
    }
    text_ += text[at];
  }
  open_quote_line_ = line;
  return at;
}

Cells::Cells(std::string_view text, char separator, Index first_line) {
  text_.reserve(text.size());
  const bool blanks = separator == ' ';
  // Fresh memory costs more than counting does.
  records_.reserve(std::ranges::count(text, '\n') + 1);
  starts_.reserve(records_.capacity() + std::ranges::count(text, separator) + 1);
  const auto ends_cell = [=](char letter) {
    return letter == separator || ends_line(letter) || (blanks && letter == '\t');
  };
  Index line = first_line;
  for (std::size_t at = 0; at < text.size(); at = after_line_end(text, at), ++line) {
    if (records_.empty() && text[at] == '#') {
      at = std::min(text.size(), text.find_first_of("\r\n", at));
      continue;
    }
    Record record{static_cast<std::uint32_t>(starts_.size() - 1), 0, static_cast<std::uint32_t>(line)};
    for (;; ++at) {
      while (at < text.size() && (text[at] == ' ' || (blanks && text[at] == '\t'))) ++at;
      if (blanks && (at == text.size() || ends_line(text[at]))) break;
      if (at < text.size() && text[at] == '"') at = add_quoted(text, at, line);
      const std::size_t first = at;
      while (at < text.size() && !ends_cell(text[at])) ++at;
      text_ += unpadded(text.substr(first, at - first));
      starts_.push_back(static_cast<std::uint32_t>(text_.size()));
      ++record.size;
      if (at == text.size() || ends_line(text[at])) break;
    }
    if (starts_[record.first_cell] < text_.size()) {
      records_.push_back(record);
    } else {
      starts_.resize(record.first_cell + 1);
    }
  }
}

std::vector<std::string> Cells::all_of(const Record& record) const {
  std::vector<std::string> cells(record.size);
  for (Index column = 0; column < record.size; ++column) cells[column] = at(record, column);
  return cells;
}

char guess_separator(std::string_view text) {
  // How many records have the commonest number of cells, if that is several.
  const auto evenness = [&](char separator) {
    const Cells cells(text.substr(0, 1U << 18U), separator);
    std::map<Index, Index> widths;
    Index most = 0;
    for (const Cells::Record& record : cells.records()) {
      if (record.size > 1) most = std::max(most, ++widths[record.size]);
    }
    return static_cast<double>(most) / static_cast<double>(cells.records().size() + 1);
  };
  // Commas also occur in numbers and in words, so they lose a tie.
  const char best = std::ranges::max({'\t', ';', ',', '|'}, {}, evenness);
  return evenness(best) > 0.2 || evenness(' ') < 0.6 ? best : ' ';
}

}  // namespace halocline::io
