#include "core/settings.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.h"
#include "core/text.h"

namespace halocline {

Setting Setting::integer(std::string name, Index value, Index lowest, Index highest, std::string help) {
  return {std::move(name),
          Type::integer,
          std::to_string(value),
          std::move(help),
          static_cast<double>(lowest),
          static_cast<double>(highest),
          {}};
}

Setting Setting::real(std::string name, double value, double lowest, double highest, std::string help) {
  return {std::move(name), Type::real, std::format("{}", value), std::move(help), lowest, highest, {}};
}

Setting Setting::choice(std::string name, std::string value, std::vector<std::string> words, std::string help) {
  return {std::move(name), Type::word, std::move(value), std::move(help), 0, 0, std::move(words)};
}

std::string Setting::allowed() const {
  std::vector<std::string> options = words;
  if (type == Type::integer) options.push_back(std::format("a whole number from {:.0f} to {:.0f}", lowest, highest));
  if (type == Type::real) options.push_back(std::format("a number from {} to {}", lowest, highest));
  return joined(options, " or ");
}

void Settings::set(std::string_view name, std::string_view value) {
  Setting& setting = settings_[position(name)];
  const std::string word = lowercase(trimmed(value));
  const std::optional<double> number = parse_number(word);
  const bool fits = number && setting.type != Setting::Type::word && *number >= setting.lowest &&
                    *number <= setting.highest &&
                    (setting.type == Setting::Type::real || *number == std::floor(*number));
  if (!fits && !std::ranges::contains(setting.words, word)) {
    fail("the setting {} is '{}', but must be {}", name, value, setting.allowed());
  }
  setting.value = word;
}

void Settings::assign(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) fail("--set takes KEY=VALUE, not '{}'", assignment);
  set(trimmed(assignment.substr(0, equals)), assignment.substr(equals + 1));
}

double Settings::real(std::string_view name) const {
  const std::optional<double> number = parse_number(text(name));
  if (!number) fail("the setting {} is '{}', where a number is needed", name, text(name));
  return *number;
}

std::string Settings::describe() const {
  std::vector<std::string> assignments;
  assignments.reserve(settings_.size());
  for (const Setting& setting : settings_) assignments.push_back(setting.name + "=" + setting.value);
  return joined(assignments, " ");
}

std::size_t Settings::position(std::string_view name) const {
  std::vector<std::string> names;
  for (const Setting& setting : settings_) {
    if (setting.name == name) return names.size();
    names.push_back(setting.name);
  }
  fail("there is no setting '{}'; {}", name, suggestion(name, names));
}

}  // namespace halocline
