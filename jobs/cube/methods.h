#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/settings.h"
#include "evaluate/gap_filler.h"

namespace halocline::jobs {

struct Method {
  std::string name;
  std::string summary;
  std::vector<Setting> settings;
  std::unique_ptr<const GapFiller> (*make)(const Settings& settings);
  /// Whether it can work from the past alone.
  bool can_be_causal = true;
};

/// The first is the default.
std::span<const Method> methods();
const Method& find_method(const std::string& name);

/// The method's defaults, then those of a TOML file if one is named, then each `KEY=VALUE`.
Settings resolve_settings(const Method& method, const std::string& file, std::span<const std::string> assignments);

}  // namespace halocline::jobs
