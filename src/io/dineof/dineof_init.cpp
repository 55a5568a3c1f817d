#include "io/dineof/dineof_init.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <fstream>
#include <optional>
#include <span>

#include "core/text.h"
#include "io/fs/paths.h"

namespace halocline::io {
namespace {

constexpr Index kMaxFileSize = 1 << 20;

/// Fortran also writes the exponent with a d.
std::optional<double> fortran_number(const std::string& text) {
  std::string plain = lowercase(text);
  std::ranges::replace(plain, 'd', 'e');
  return parse_number(plain);
}

bool at_end(std::string_view rest) { return rest.empty() || rest.front() == '!' || rest.front() == '#'; }

bool take(std::string_view& rest, char mark) {
  if (!rest.starts_with(mark)) return false;
  rest = trimmed(rest.substr(1));
  return true;
}

/// A bare word, or text in quotes, in which a doubled quote stands for one.
std::string take_item(std::string_view& rest) {
  std::string item;
  if (const char quote = rest.empty() ? ' ' : rest.front(); quote == '\'' || quote == '"') {
    while (rest.starts_with(quote)) {
      const std::size_t end = rest.find(quote, 1);
      if (end == std::string_view::npos) fail("the closing quote is missing");
      item += rest.substr(1, end - 1);
      rest.remove_prefix(end + 1);
      if (rest.starts_with(quote)) item += quote;
    }
  } else {
    item = rest.substr(0, at_end(rest) ? 0 : rest.find_first_of(" \t,;[]!"));
    rest.remove_prefix(item.size());
    if (item.empty()) fail("a value is missing");
    // In a name without quotes it names a variable, but after a number it starts a comment.
    if (const std::size_t mark = item.find('#'); mark != std::string::npos && fortran_number(item.substr(0, mark))) {
      item.resize(mark);
      rest = {};
    }
  }
  rest = trimmed(rest);
  return std::string(trimmed(item));
}

std::vector<std::string> get_items(std::string_view rest) {
  const bool listed = take(rest, '[');
  std::vector<std::string> items = {take_item(rest)};
  while (listed && take(rest, ',')) items.push_back(take_item(rest));
  if (listed && !take(rest, ']')) fail("a list is written ['a','b'], on one line");
  take(rest, ';');
  if (!at_end(rest)) fail("'{}' follows the value; put names in quotes, lists in [ ], and ! before a comment", rest);
  return items;
}

}  // namespace

DineofInit::DineofInit(const std::filesystem::path& path, std::span<const std::string> known) : name_(path.string()) {
  require_readable_file(path);
  if (std::filesystem::file_size(path) > kMaxFileSize) fail("{} is too large to be a dineof.init", name_);
  std::ifstream file(path);
  Index line = 0;
  for (std::string text; std::getline(file, text);) {
    if (text.contains('\0')) fail("{} is not plain text; a dineof.init must be saved as ASCII or UTF-8", name_);
    if (++line == 1 && text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    const std::vector<std::string> parts = split(text, "\r");
    // A carriage return alone also ends a line.
    for (std::size_t i = 0; i < parts.size(); ++i) parse_line(trimmed(parts[i]), i == 0 ? line : ++line, known);
  }
}

void DineofInit::parse_line(std::string_view text, Index line, std::span<const std::string> known) {
  if (at_end(text)) return;
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    fail("{}, line {}: '{}' is not of the form key = value; put ! before a comment", name_, line, text.substr(0, 60));
  const std::string key(trimmed(text.substr(0, equals)));
  if (!std::ranges::contains(known, key))
    fail("{}, line {}: there is no key '{}'; {}", name_, line, key, suggestion(key, known));
  entries_[key].line = line;
  entries_[key].items = about(key, [&] { return get_items(trimmed(text.substr(equals + 1))); });
}

void DineofInit::refuse(const std::string& key, std::string_view cause) const {
  fail("{}, line {}: {}: {}", name_, entries_.at(key).line, key, cause);
}

const std::vector<std::string>& DineofInit::list(const std::string& key) const {
  if (!has(key)) fail("{} lacks the key '{}', which this run needs; add a line for it", name_, key);
  return entries_.at(key).items;
}

const std::string& DineofInit::text(const std::string& key) const {
  if (list(key).size() != 1) refuse(key, "it takes one value, not a list");
  return list(key).front();
}

double DineofInit::number(const std::string& key) const {
  const double value = fortran_number(text(key)).value_or(-1);
  if (value < 0) refuse(key, std::format("it is '{}', but must be a number, 0 or more", text(key)));
  return value;
}

Index DineofInit::integer(const std::string& key, Index lowest, Index highest) const {
  const double value = fortran_number(text(key)).value_or(0.5);
  if (value != std::floor(value) || value < static_cast<double>(lowest) || value > static_cast<double>(highest))
    refuse(key, std::format("it is '{}', but must be a whole number from {} to {}", text(key), lowest, highest));
  return static_cast<Index>(value);
}

}  // namespace halocline::io
