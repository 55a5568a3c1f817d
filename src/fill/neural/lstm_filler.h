#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "evaluate/gap_filler.h"

namespace halocline {

std::vector<Setting> lstm_settings();

/// An LSTM that reads each pixel's prefilled past, and corrects the prefill.
std::unique_ptr<const GapFiller> lstm_filler(const Settings& settings);

}  // namespace halocline
