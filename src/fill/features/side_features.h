#pragma once

#include "fill/features/features.h"

namespace halocline {

/// Runs `features` on the merged sensors, and adds columns that tell the sensors apart: what each saw nearby, and how
/// far it was from the first on that date.
FeatureSet with_sensor_columns(FeatureSet features, const Observations& observations);

/// Adds each covariate's value and local means.
FeatureSet with_covariate_columns(FeatureSet features, const Observations& observations);

}  // namespace halocline
