#pragma once

#include <memory>

#include "evaluate/gap_filler.h"

namespace halocline {

/// One field: the first sensor's observations, and the mean of the others' where it has none. Collective.
Observations merged(const Observations& observations);

/// Gives a method that wants one field the merged one.
std::unique_ptr<const GapFiller> on_merged_sensors(std::unique_ptr<const GapFiller> filler);

}  // namespace halocline
