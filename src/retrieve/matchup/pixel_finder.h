#pragma once

#include <span>
#include <vector>

#include "io/ingest/cube_request.h"
#include "io/raster/gdal.h"
#include "io/raster/raster.h"

namespace halocline {

/// The pixel that holds each longitude and latitude, numbered through the whole grid, or -1 outside it.
std::vector<Index> pixels_at(const io::RasterHeader& header, const io::Points& degrees);

/// Limits a request to the part of its grid that lies within `margin` pixels of these latitudes and longitudes, where
/// that saves reading.
void crop_to(std::span<const double> latitudes, std::span<const double> longitudes, Index margin,
             io::CubeRequest& request);

}  // namespace halocline
