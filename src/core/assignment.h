#pragma once

#include <string>
#include <string_view>

#include "core/text.h"

namespace halocline {

/// The parts of `[OWNER.]KEY=VALUE`, as `--set` takes it where there are several methods or models.
struct Assignment {
  explicit Assignment(std::string_view text) {
    const std::size_t dot = text.substr(0, text.find('=')).find('.');
    if (dot != std::string_view::npos) owner = trimmed(text.substr(0, dot));
    setting = text.substr(dot + 1);
    key = trimmed(std::string_view(setting).substr(0, setting.find('=')));
  }

  /// Empty if it is for all that have the key.
  std::string owner;
  /// `KEY=VALUE`.
  std::string setting;
  std::string key;
};

}  // namespace halocline
