#pragma once

#include <span>

#include "series/input/columns.h"
#include "series/input/record.h"

/// Each rule turns the values that it rejects into NaN, and returns their number.
namespace halocline::series {

Index remove_out_of_range(const QualityRules& rules, std::span<double> values);

/// Under `causal`, the last reading of a day is judged by the two before it. `days` is each reading's day.
Index remove_spikes(double height, bool causal, std::span<const Index> days, std::span<double> values);
/// Under `causal`, a run is removed only from the day on which it is long enough.
Index remove_flat_lines(Index length, bool causal, std::span<const Index> days, std::span<double> values);

}  // namespace halocline::series
