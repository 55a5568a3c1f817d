#pragma once

#include <string>
#include <vector>

#include "io/ingest/cube_request.h"
#include "io/raster/cube_layout.h"

namespace halocline::io {

bool is_vertical(const Axis& axis);

/// The indices of the levels that `depth` asks for, from the surface down. `source` is for messages.
std::vector<Index> choose_levels(const Axis& axis, const Depth& depth, const std::string& source);

}  // namespace halocline::io
