#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "evaluate/gap_filler.h"

namespace halocline {

std::vector<Setting> dineof_settings();
std::unique_ptr<const GapFiller> dineof(const Settings& settings);

}  // namespace halocline
