#pragma once

#include "fill/features/features.h"

namespace halocline {

/// cloudboost's features, with the roots of the weights, ages and counts, which span too many powers of ten for a
/// network. The place, the season and the background are blank, since a network would know its training splits by them.
FeatureSet network_features(const Observations& observations);

/// The study's features, with a mask for each earlier date, and three trends.
FeatureSet temporal_dincae_features(const Observations& observations);

}  // namespace halocline
