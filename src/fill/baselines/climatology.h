#pragma once

#include <memory>

#include "core/settings.h"
#include "evaluate/gap_filler.h"

namespace halocline {

/// The baseline: what each pixel is usually like, and in a record of over 330 days, at that time of year.
std::unique_ptr<const GapFiller> climatology(const Settings& settings);

}  // namespace halocline
