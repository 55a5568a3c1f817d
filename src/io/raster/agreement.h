#pragma once

#include <string>

#include "io/raster/raster.h"

namespace halocline::io {

/// Whether two spellings name the same unit, as `mg m^-3` and `mg/m3` do. No unit agrees with any.
bool same_units(const std::string& a, const std::string& b);

/// How two layouts differ in their pixels. Empty if they do not, apart from rounding, direction and turns of 360
/// degrees.
std::string grid_difference(const CubeLayout& a, const CubeLayout& b);

}  // namespace halocline::io
