#include "io/dineof/dineof_name.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/error.h"
#include "core/text.h"
#include "io/fs/paths.h"

namespace halocline::io {
namespace {

/// Subsets count from 1, and include their end.
Range compute_range(std::string_view text, Index length) {
  if (text == ":") return {0, length};
  const auto index = [&](std::string_view word) {
    const double number = trimmed(word) == "end" ? static_cast<double>(length) : parse_number(word).value_or(0);
    if (number < 1 || number > static_cast<double>(length) || number != std::floor(number))
      fail("the subset '{}' does not lie within 1:{}", text, length);
    return static_cast<Index>(number);
  };
  const std::size_t colon = text.find(':');
  const Range range{index(text.substr(0, colon)) - 1,
                    index(colon == std::string_view::npos ? text : text.substr(colon + 1))};
  if (range.size() == 0) fail("the subset '{}' is empty", text);
  return range;
}

}  // namespace

DineofName DineofName::parse(std::string_view text) {
  std::string subset;
  std::error_code ignored;
  if (const std::size_t open = text.rfind('(');
      text.ends_with(')') && open != std::string_view::npos && !std::filesystem::exists(text, ignored)) {
    subset = text.substr(open + 1, text.size() - open - 2);
    text = text.substr(0, open);
  }
  VariablePath path = VariablePath::parse(text);
  return {std::move(path.file), std::move(path.variable), std::move(subset)};
}

std::vector<Range> DineofName::ranges(std::span<const Index> shape) const {
  const std::vector<std::string> words = split(subset, ",");
  std::vector<Range> taken;
  for (std::size_t axis = 0; axis < std::max(shape.size(), words.size()); ++axis) {
    const Range range =
        compute_range(axis < words.size() ? trimmed(words[axis]) : ":", axis < shape.size() ? shape[axis] : 1);
    if (axis < shape.size()) taken.push_back(range);
  }
  return taken;
}

}  // namespace halocline::io
