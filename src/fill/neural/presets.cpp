#include "fill/neural/presets.h"

#include <format>

namespace halocline {

std::vector<Setting> Presets::declared() const {
  std::vector<Setting> settings = {Setting::choice("preset", "standard", {"standard", "study"},
                                                   "A small network on cloudboost's features, or the study's")};
  for (std::size_t i = 0; i < standard.size(); ++i) {
    Setting& setting = settings.emplace_back(standard[i]);
    if (setting.value == study[i].value) continue;
    setting.help += std::format("; auto is {}, or {} with preset=study", setting.value, study[i].value);
    setting.value = "auto";
    setting.words.push_back(setting.value);
  }
  return settings;
}

Settings Presets::resolved(Settings settings) const {
  for (const Setting& setting : is_study(settings) ? study : standard) {
    if (settings.text(setting.name) == "auto") settings.set(setting.name, setting.value);
  }
  return settings;
}

bool is_study(const Settings& settings) { return settings.text("preset") == "study"; }

}  // namespace halocline
