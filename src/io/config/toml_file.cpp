#include "io/config/toml_file.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>

#include "core/error.h"
#include "io/fs/paths.h"

namespace halocline::io {
namespace {

constexpr std::uintmax_t kMaxFileSize = 1U << 18U;
/// Each dot in a key nests a table. toml++ walks them by recursion, and limits only the nesting of brackets.
constexpr int kMaxDots = 20000;

std::string get_text(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* real = value.as_floating_point()) return std::format("{}", real->get());
  if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
  std::ostringstream stream;
  stream << toml::toml_formatter(value);
  return stream.str();
}

}  // namespace

std::optional<std::vector<std::string>> get_texts(const toml::node& node) {
  if (node.is_value()) return std::vector{get_text(node)};
  const toml::array* list = node.as_array();
  if (list == nullptr || !std::ranges::all_of(*list, &toml::node::is_value)) return std::nullopt;
  std::vector<std::string> texts;
  std::ranges::transform(*list, std::back_inserter(texts), get_text);
  return texts;
}

toml::table read_toml(const std::filesystem::path& path) {
  require_readable_file(path);
  if (std::filesystem::file_size(path) > kMaxFileSize)
    fail("{} is too large for a TOML file; the limit is 256K", path.string());
  std::ifstream file(path, std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  if (std::ranges::count(text, '.') > kMaxDots)
    fail("{} passes the limit of {} dots; give a long list of files as @LIST", path.string(), kMaxDots);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    fail("{}, line {}: {}", path.string(), error.source().begin.line, error.description());
  }
}

}  // namespace halocline::io
