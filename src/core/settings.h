#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.h"

namespace halocline {

/// One setting of a method, declared beside the code that uses it.
struct Setting {
  enum class Type : std::uint8_t { integer, real, word };

  std::string name;
  Type type = Type::real;
  /// The default, as a user would type it.
  std::string value;
  std::string help;
  double lowest = 0;
  double highest = std::numeric_limits<double>::max();
  /// Words that are allowed, also for a number: `auto`, for example.
  std::vector<std::string> words;

  static Setting integer(std::string name, Index value, Index lowest, Index highest, std::string help);
  static Setting real(std::string name, double value, double lowest, double highest, std::string help);
  static Setting choice(std::string name, std::string value, std::vector<std::string> words, std::string help);

  /// What may be typed, as in "a whole number from 1 to 10".
  [[nodiscard]] std::string allowed() const;
};

/// Declared settings with their current values, which are always valid.
class Settings {
 public:
  Settings() = default;
  explicit Settings(std::vector<Setting> declared) : settings_(std::move(declared)) {}

  void set(std::string_view name, std::string_view value);
  /// Takes `KEY=VALUE`.
  void assign(std::string_view assignment);

  [[nodiscard]] Index integer(std::string_view name) const { return static_cast<Index>(real(name)); }
  [[nodiscard]] double real(std::string_view name) const;
  [[nodiscard]] const std::string& text(std::string_view name) const { return settings_[position(name)].value; }

  [[nodiscard]] const std::vector<Setting>& all() const { return settings_; }
  /// As in "trees=300 depth=6".
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] std::size_t position(std::string_view name) const;

  std::vector<Setting> settings_;
};

}  // namespace halocline
