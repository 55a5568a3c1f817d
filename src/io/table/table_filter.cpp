#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/table/table_places.h"
#include "io/table/table_reader.h"

namespace halocline::io {
namespace {

bool compares(double value, std::string_view sign, double limit) {
  return (value < limit && sign.starts_with('<')) || (value > limit && sign.starts_with('>')) ||
         (value == limit && sign.ends_with('='));
}

std::vector<bool> rows_equal(const DataTable& table, Index column, std::string_view list) {
  std::vector<std::string> words = split(lowercase(list), ",");
  words.push_back(lowercase(list));
  std::vector<double> requested;
  for (std::string& word : words) {
    word = std::string(trimmed(word));
    if (const std::optional<double> number = parse_number(word)) requested.push_back(*number);
  }
  const std::vector<double> values =
      !requested.empty() && table.holds_numbers(column) ? table.numbers(column) : std::vector<double>();
  std::vector<bool> meets(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    meets[row] = values.empty() ? std::ranges::contains(words, lowercase(table.text(row, column)))
                                : std::ranges::contains(requested, values[row]);
  }
  return meets;
}

/// A slip in one name of a list would otherwise pass unseen.
void note_unmet(const DataTable& table, Index column, std::string_view list) {
  const std::vector<std::string> words = split(list, ",");
  for (const std::string& word : words) {
    if (words.size() > 1 && !std::ranges::contains(rows_equal(table, column, word), true))
      log_info("{}: no row has '{}' as its '{}'", table.file(), word, table.column(column).name);
  }
}

std::vector<bool> rows_comparing(const DataTable& table, Index column, std::string_view sign, std::string_view text) {
  std::optional<double> limit = parse_number(text);
  std::vector<double> values;
  if (const std::optional<WrittenTime> date = WrittenTime::parse(text); !limit && date && !date->either_order) {
    limit = date->days(DateOrder::unknown);
    values = times_in(table, {column}).days;
    // A date without a clock time stands for its whole day.
    for (double& value : values) value = date->clock ? value + (date->offset.value_or(0) / 24) : std::floor(value);
  } else if (limit) {
    values = table.numbers(column);
  }
  if (!limit) fail("--where: '{}' is neither a number nor a date like 2021-03-04", text);
  std::vector<bool> meets(table.rows());
  for (Index row = 0; row < table.rows(); ++row) meets[row] = compares(values[row], sign, *limit);
  return meets;
}

}  // namespace

void DataTable::keep_rows_where(std::string_view condition) {
  const std::size_t start = condition.find_first_of("=!<>");
  if (start == std::string_view::npos || (condition[start] == '!' && condition.substr(start, 2) != "!="))
    fail("--where {} is not like layer=S, layer!=B or depth<10", condition);
  const std::string_view sign = condition.substr(start, condition.substr(start + 1).starts_with('=') ? 2 : 1);
  const std::string_view value = trimmed(condition.substr(start + sign.size()));
  const Index tested = require(trimmed(condition.substr(0, start)));
  const std::vector<bool> meets = sign.starts_with('<') || sign.starts_with('>')
                                      ? rows_comparing(*this, tested, sign, value)
                                      : rows_equal(*this, tested, value);
  if (!sign.starts_with('<') && !sign.starts_with('>') && !holds_numbers(tested)) note_unmet(*this, tested, value);
  std::vector<Cells::Record> kept;
  for (Index row = 0; row < rows(); ++row) {
    if (meets[row] != (sign == "!=")) kept.push_back(layout_.rows[row]);
  }
  if (kept.empty()) fail("no row of {} has {}; line {} has '{}' there", file_, condition, line(0), text(0, tested));
  log_info("{}: {} of {} rows have {}", file_, kept.size(), rows(), condition);
  layout_.rows = std::move(kept);
}

}  // namespace halocline::io
