#include "io/table/table_numbers.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/text.h"

namespace halocline::io {
namespace {

/// With a plain minus sign, and `group` for every kind of space between thousands.
std::string in_ascii(std::string_view cell, char group) {
  std::string plain;
  while (!cell.empty()) {
    const auto take = [&](std::string_view sign, char replacement) {
      if (!cell.starts_with(sign)) return false;
      cell.remove_prefix(sign.size());
      plain += replacement;
      return true;
    };
    if (!take("\u2212", '-') && !take("\u00A0", group) && !take("\u202F", group) && !take(" ", group))
      take(cell.substr(0, 1), cell.front());
  }
  return plain;
}

bool in_threes(std::string_view whole, char group) {
  const std::size_t first = whole.find(group);
  if (first == 0 || first > 3 || whole.front() == '0' || (whole.size() - first) % 4 != 0) return false;
  for (std::size_t i = first; i < whole.size(); ++i) {
    if ((whole[i] == group) != ((i - first) % 4 == 0)) return false;
  }
  return true;
}

}  // namespace

std::optional<double> read_number(std::string_view cell, DecimalMark mark) {
  const bool comma = mark == DecimalMark::comma;
  if (!comma) {
    if (const std::optional<double> number = parse_number(cell)) return number;
  }
  if (cell.size() > 64) return std::nullopt;
  const char group = comma ? '.' : ',';
  std::string plain = in_ascii(cell, group);
  const std::size_t end = std::min(plain.size(), plain.find(comma ? ',' : '.'));
  const std::size_t start = std::min(end, plain.find_first_not_of("+-"));
  if (plain.contains(group) &&
      (plain.rfind(group) > end || !in_threes(std::string_view(plain).substr(start, end - start), group))) {
    return std::nullopt;
  }
  std::erase(plain, group);
  std::ranges::replace(plain, ',', '.');
  return parse_number(plain);
}

DecimalMark mark_shown_by(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return DecimalMark::unknown;
  const bool point = read_number(cell, DecimalMark::point).has_value();
  if (point == read_number(cell, DecimalMark::comma).has_value()) return DecimalMark::unknown;
  return point ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace halocline::io
