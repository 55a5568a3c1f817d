// Models learn from gaps with data nearby. Their estimates fade to a seasonal background where there are none.
#pragma once

#include <memory>
#include <vector>

#include "evaluate/gap_filler.h"

namespace halocline {

/// For each date, the weight of a trained model against its background: 1 within two time steps of a date with more
/// than a few observations, and falling to 0 at eight.
std::vector<float> compute_model_weights(const Observations& observations);

/// For a method without a seasonal background of its own. It also keeps from the method the dates that have only a few
/// observations, which would set their whole map.
std::unique_ptr<const GapFiller> add_blackout_fallback(std::unique_ptr<const GapFiller> filler);

}  // namespace halocline
