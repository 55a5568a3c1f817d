#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/netcdf/number_type.h"

namespace halocline::io {

/// Text, or else numbers.
struct Attribute {
  std::string name;
  std::string text;
  std::vector<double> numbers;
  NumberType type = NumberType::float64;
};

class Attributes {
 public:
  Attributes() = default;
  Attributes(std::initializer_list<std::pair<std::string, std::string>> texts) {
    for (const auto& [name, text] : texts) set(name, text);
  }

  [[nodiscard]] const std::vector<Attribute>& all() const { return attributes_; }

  [[nodiscard]] const Attribute* find(std::string_view name) const {
    const auto found = std::ranges::find(attributes_, name, &Attribute::name);
    return found == attributes_.end() ? nullptr : &*found;
  }
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

  /// Empty when there is no such text.
  [[nodiscard]] std::string text(std::string_view name) const { return has(name) ? find(name)->text : ""; }
  [[nodiscard]] std::span<const double> numbers(std::string_view name) const {
    return has(name) ? find(name)->numbers : std::span<const double>();
  }
  [[nodiscard]] std::optional<double> number(std::string_view name) const {
    return numbers(name).empty() ? std::nullopt : std::optional(numbers(name).front());
  }

  void set(Attribute attribute) {
    erase(attribute.name);
    attributes_.push_back(std::move(attribute));
  }
  void set(std::string name, std::string text) { set({std::move(name), std::move(text), {}, NumberType::float64}); }
  void set(std::string name, std::vector<double> numbers, NumberType type = NumberType::float64) {
    set({std::move(name), "", std::move(numbers), type});
  }
  void erase(std::string_view name) {
    std::erase_if(attributes_, [&](const Attribute& attribute) { return attribute.name == name; });
  }

 private:
  std::vector<Attribute> attributes_;
};

}  // namespace halocline::io
