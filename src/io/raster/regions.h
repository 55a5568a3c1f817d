#pragma once

#include <string>
#include <vector>

#include "io/raster/raster.h"

namespace halocline::io {

struct Region {
  std::string name;
  /// Of the whole grid, ascending.
  std::vector<Index> pixels;
};

/// The shapes of `FILE[#LAYER]` on a cube's grid, in the file's order. Those with the same name are one region. Without
/// `name_field`, names come from a field called so, or else from the first that holds text.
std::vector<Region> read_regions(const std::string& source, const std::string& name_field, const RasterHeader& cube);

}  // namespace halocline::io
