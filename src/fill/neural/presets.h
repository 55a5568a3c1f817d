#pragma once

#include <span>
#include <vector>

#include "core/settings.h"

namespace halocline {

/// The same settings, declared with the defaults of each preset.
struct Presets {
  std::vector<Setting> standard;
  std::vector<Setting> study;

  /// `preset`, and the others with the default `auto` wherever the presets differ.
  [[nodiscard]] std::vector<Setting> declared() const;
  /// With the chosen preset's value for each `auto`.
  [[nodiscard]] Settings resolved(Settings settings) const;
};

bool is_study(const Settings& settings);

}  // namespace halocline
