#pragma once

#include <string>
#include <vector>

#include "io/raster/cube_layout.h"
#include "io/raster/gdal.h"

/// Where on the Earth a layout's pixels are.
namespace halocline::io {

/// The coordinate system of the y and x axes. Empty if it is not known.
std::string get_crs(const CubeLayout& layout);

/// Whether latitude and longitude are given pixel by pixel.
bool is_curvilinear(const CubeLayout& layout);

/// The centres of a box's pixels, row by row, in `crs`. Empty if the layout does not say where they are.
Points compute_centres(const CubeLayout& layout, const Box& box, const std::string& crs);

/// A box in degrees, in the units of the layout's own axes. `file` is for messages.
Bounds on_axes(const CubeLayout& layout, const Bounds& degrees, const std::string& file);

/// Each pixel's area, row by row, in square kilometres if the layout says where its pixels are.
std::vector<double> compute_areas(const CubeLayout& layout, const Box& box);

}  // namespace halocline::io
