#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.h"

/// From a file to cells, before anything is known of what they mean.
namespace halocline::io {

/// A plain or gzipped file's text, without a byte-order mark.
std::string read_table_text(const std::filesystem::path& path);

/// Text cut into cells, without their quotes and padding. Records that hold nothing are left out.
class Cells {
 public:
  struct Record {
    std::uint32_t first_cell;
    std::int32_t size;
    std::uint32_t line;
  };

  Cells() = default;
  /// A blank as the separator stands for any run of blanks and tabs. Lines that start with `#` before the first record
  /// are comments.
  Cells(std::string_view text, char separator, Index first_line = 1);

  [[nodiscard]] const std::vector<Record>& records() const { return records_; }
  /// Empty beyond the record's end.
  [[nodiscard]] std::string_view at(const Record& record, Index column) const {
    if (column >= record.size) return {};
    const std::uint32_t* start = &starts_[record.first_cell + column];
    return {text_.data() + start[0], start[1] - start[0]};
  }
  [[nodiscard]] std::vector<std::string> all_of(const Record& record) const;
  /// The line of a quote that is never closed, or 0.
  [[nodiscard]] Index open_quote_line() const { return open_quote_line_; }

 private:
  std::size_t add_quoted(std::string_view text, std::size_t at, Index& line);

  std::string text_;
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Record> records_;
  Index open_quote_line_ = 0;
};

/// The separator that cuts the first lines most evenly.
char guess_separator(std::string_view text);
/// Takes a line off the front of `text`, whichever way it ends.
std::string_view take_line(std::string_view& text);

}  // namespace halocline::io
