#pragma once

#include <optional>

#include "core/index.h"
#include "core/quantities.h"
#include "core/time_axis.h"
#include "io/quality/value_sample.h"

namespace halocline::io {

/// Two successive dates whose values are in different units or scales.
struct ScaleJump {
  Index date_before;
  Index date_after;
  double median_before;
  double median_after;
};

/// Looks for two groups of dates whose medians are further apart than the variability of either explains, for a
/// step between successive dates that dwarfs all others, and for logarithms among plain values.
std::optional<ScaleJump> find_scale_jump(const ValueSample& sample, const Quantity& quantity, const TimeAxis& time);

}  // namespace halocline::io
