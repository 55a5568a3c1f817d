#pragma once

#include "core/archive.h"
#include "series/input/request.h"

namespace halocline::series {

/// Keeps what a model needs of later tables: the variables, the daily means, and the rules of quality control.
void save_request(const SeriesRequest& request, Archive& archive);
/// The request with what was kept, where it does not say otherwise. Fails if it names another variable.
SeriesRequest with_saved_request(SeriesRequest request, const Archive& archive);

}  // namespace halocline::series
