#pragma once

#include <functional>
#include <memory>

#include "fill/features/features.h"

namespace halocline {

/// Starts a sweep that has learnt what pixels are like from the first `known_dates`, and looks only backward.
using EpochStart =
    std::function<std::unique_ptr<FeatureExtractor>(const Observations& observations, Index known_dates)>;

/// Makes features causal that rest on statistics of the record. These are taken afresh whenever the record has grown by
/// half, which costs a few passes in all and not one for each date. Slabs hold one date.
std::unique_ptr<FeatureExtractor> in_epochs(const Observations& observations, EpochStart start);

}  // namespace halocline
