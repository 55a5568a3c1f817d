#pragma once

#include <optional>
#include <vector>

#include "io/raster/bounds.h"
#include "io/raster/cube_layout.h"

namespace halocline::io {

/// The part of a file's grid that lies in a box. Across the seam of its longitudes, that is two runs of columns.
struct Window {
  /// In the file's ascending indices.
  Range rows;
  std::vector<Range> columns;
  /// Its longitudes ascend without a jump.
  CubeLayout layout;

  /// Keeps the pixels whose centres lie within `bounds`, which are in the units of the axes. Without bounds it keeps
  /// all, and joins up a region that the seam has split.
  static Window of(const CubeLayout& whole, const std::optional<Bounds>& bounds);

  [[nodiscard]] bool empty() const { return rows.size() == 0 || columns.empty(); }
};

}  // namespace halocline::io
