#pragma once

#include "series/input/record.h"
#include "series/input/request.h"

namespace halocline::series {

/// Reads the tables, applies the quality rules, and logs what they removed. Either all series are dated, or none of the
/// main variable is.
Record read_record(const SeriesRequest& request);

}  // namespace halocline::series
