#pragma once

#include <span>
#include <vector>

#include "io/raster/raster.h"

namespace halocline::io {

/// For each pixel of a box of `to`, the pixel of `from` that holds its centre, or -1. They may be in different
/// coordinate systems.
std::vector<Index> nearest_pixels(const RasterHeader& from, const RasterHeader& to, const Box& box);

/// The first record's decoded values at these pixels. NaN for -1.
std::vector<double> values_at(const Raster& raster, std::span<const Index> pixels);

}  // namespace halocline::io
