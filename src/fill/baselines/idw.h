#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "evaluate/gap_filler.h"

namespace halocline {

std::vector<Setting> idw_settings();

/// Inverse distance weighting of each date's nearest observations, on whichever tile they lie. On a date with fewer
/// observations than an estimate takes, every pixel's mean over the record stands in for them.
std::unique_ptr<const GapFiller> idw(const Settings& settings);

}  // namespace halocline
