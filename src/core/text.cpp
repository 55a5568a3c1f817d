#include "core/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.h"

namespace halocline {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::ranges::iota(costs, 0U);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t replace = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(costs[i], std::min({replace, costs[i] + 1, costs[i - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks(" \t\r\n\0", 5);
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t first = 0; first < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, first), text.size());
    if (end > first) parts.emplace_back(text.substr(first, end - first));
    first = end + 1;
  }
  return parts;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number);
  if (status != std::errc{} || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

Index parse_bytes(std::string_view text) {
  const std::string lower = lowercase(trimmed(text));
  const std::size_t unit = lower.find_first_of("kmgt");
  if (unit != std::string::npos) {
    const std::string rest = lower.substr(unit + 1);
    const int exponent = 10 * static_cast<int>(std::string_view("kmgt").find(lower[unit]) + 1);
    const double bytes = std::ldexp(parse_number(lower.substr(0, unit)).value_or(0), exponent);
    if ((rest.empty() || rest == "b" || rest == "ib") && bytes >= 1 && bytes < 1e18) return static_cast<Index>(bytes);
  }
  fail("'{}' is not a size like 500M or 4G", text);
}

std::string format_bytes(Index bytes) {
  const Index megabytes = ceil_div(bytes, Index{1} << 20);
  return megabytes < 10240 ? std::format("{}M", megabytes) : std::format("{}G", ceil_div(megabytes, 1024));
}

std::string suggestion(std::string_view name, std::span<const std::string> known) {
  if (known.empty()) return "there are none";
  const auto distance = [&](const std::string& other) { return edit_distance(lowercase(name), lowercase(other)); };
  const std::string nearest = std::ranges::min(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(1, name.size() / 3)) return std::format("did you mean '{}'?", nearest);
  return "choose from " + joined(known);
}

}  // namespace halocline
