#include "cli/job_options.h"

#include <algorithm>
#include <cstdlib>
#include <format>

#include "core/error.h"
#include "core/text.h"

namespace halocline::cli {
namespace {

std::vector<std::string> get_option_keys(const CLI::Option& option) {
  return option.nonpositional() ? option.get_lnames() : std::vector{lowercase(option.get_single_name())};
}

}  // namespace

std::vector<std::string> get_keys(const CLI::App& command) {
  std::vector<std::string> keys;
  for (const CLI::Option* option : command.get_options()) {
    if (option != command.get_help_ptr()) std::ranges::copy(get_option_keys(*option), std::back_inserter(keys));
  }
  return keys;
}

const CLI::Option* option_for(const CLI::App& command, const std::string& key) {
  for (const CLI::Option* option : command.get_options()) {
    if (option != command.get_help_ptr() && std::ranges::contains(get_option_keys(*option), key)) return option;
  }
  return nullptr;
}

std::vector<std::string> typed_values(const CLI::Option& option, const io::JobEntry& entry) {
  std::vector<std::string> values = entry.values;
  const char* home = std::getenv("HOME");
  for (std::string& value : values) {
    if (value.starts_with("~/") && home != nullptr) value.replace(0, 1, home);
  }
  if (values.size() < 2 || (option.get_items_expected_max() > 1 && option.get_delimiter() == '\0')) return values;
  const std::string form = option.get_type_name();
  if (!form.contains('/') && !form.contains(',') && option.get_delimiter() == '\0')
    fail("line {}: {} takes one value, not a list", entry.line, entry.key);
  return {joined(values, form.contains('/') ? "/" : ",")};
}

std::vector<std::string> arguments_for(const CLI::Option& option, const io::JobEntry& entry, const std::string& value) {
  if (value.empty()) fail("line {}: {} is empty; give it a value, or leave it out", entry.line, entry.key);
  if (!option.nonpositional()) return {value.starts_with('-') ? "./" + value : value};
  if (option.get_items_expected_max() > 0) return {std::format("--{}={}", entry.key, value)};
  if (value != "true" && value != "false") fail("line {}: {} is true or false, not '{}'", entry.line, entry.key, value);
  return value == "true" ? std::vector{"--" + entry.key} : std::vector<std::string>();
}

}  // namespace halocline::cli
