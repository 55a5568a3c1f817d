#include "io/table/table_flags.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include "core/text.h"

namespace halocline::io {
namespace {

constexpr std::array kFlagEndings = {"_qc_agg", "_qc", "_qc_flag", "_qartod", "_flag", "_cd"};
constexpr std::array kEstimateEndings = {"_lo",    "_hi",        "_low", "_high", "_lower",
                                         "_upper", "_predicted", "_sd",  "_std"};

std::vector<std::string> rejected_flags(std::span<const std::string> given) {
  // QARTOD and OceanSITES agree on 3, 4 and 9. The last two words are our own, for estimates.
  std::vector<std::string> words = split("3 4 9 bad fail failed suspect rejected filled extrapolated", " ");
  const auto edits = [](const std::string& flag) { return flag.starts_with('+') || flag.starts_with('-'); };
  if (!std::ranges::all_of(given, edits)) words.clear();
  for (const std::string& flag : given) {
    const std::string word = lowercase(edits(flag) ? flag.substr(1) : flag);
    // A minus before anything that is not rejected is the sign of a negative flag.
    if (flag.starts_with('-') && std::erase(words, word) > 0) continue;
    if (word != "none") words.push_back(flag.starts_with('-') ? flag : word);
  }
  return words;
}

/// `Salinity QC` and `salinity.qc` are `salinity_qc`.
bool is_named_after(const TableColumn& other, const TableColumn& column, std::string_view ending) {
  // A wide table has thousands of columns, and this rules out most at once.
  if (other.name.size() < ending.size() || !ending.ends_with(lowercase(other.name.substr(other.name.size() - 2))))
    return false;
  const auto plain = [](const std::string& name) { return joined(split(lowercase(name), " _.-"), "_"); };
  const std::string name = plain(other.name);
  return name == plain(column.name).append(ending) || name == plain(column.heading).append(ending);
}

}  // namespace

std::optional<Index> find_flags(const DataTable& table, Index column) {
  for (const char* ending : kFlagEndings) {
    for (Index other = 0; other < table.columns(); ++other) {
      if (is_named_after(table.column(other), table.column(column), ending)) return other;
    }
  }
  return std::nullopt;
}

bool describes(const DataTable& table, Index other, Index column) {
  const auto ends_so = [&](const char* ending) {
    return is_named_after(table.column(other), table.column(column), ending);
  };
  return std::ranges::any_of(kFlagEndings, ends_so) || std::ranges::any_of(kEstimateEndings, ends_so);
}

Index remove_flagged(const DataTable& table, Index flag_column, std::span<const std::string> flags,
                     std::span<double> values) {
  const std::vector<std::string> words = rejected_flags(flags);
  Index removed = 0;
  for (Index row = 0; row < std::ssize(values); ++row) {
    if (std::isnan(values[row])) continue;
    std::string_view flag = table.text(row, flag_column);
    // pandas writes a column of whole numbers with gaps so.
    if (flag.ends_with(".0")) flag.remove_suffix(2);
    if (!std::ranges::contains(words, lowercase(flag))) continue;
    values[row] = std::nan("");
    ++removed;
  }
  return removed;
}

}  // namespace halocline::io
