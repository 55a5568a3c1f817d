#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "evaluate/gap_filler.h"

namespace halocline {

std::vector<Setting> cloudboost_settings();

/// Boosted trees that learn to fill clouds by practising on clouds.
std::unique_ptr<const GapFiller> cloudboost(const Settings& settings);

}  // namespace halocline
