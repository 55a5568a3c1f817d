#pragma once

#include <vector>

#include "io/ingest/reading.h"
#include "io/raster/cube_layout.h"
#include "io/raster/gdal.h"

namespace halocline::io {

/// A regular grid that other pixels are sorted into. Its cell edges lie on multiples of the resolution, so the grids of
/// different runs line up.
class Bins {
 public:
  /// The cells whose centres lie within `bounds` or, if `covering`, all that touch it.
  Bins(const Bounds& bounds, bool covering, double resolution, bool geographic);

  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// Moves each sample to the cell that holds its pixel's centre. A cell may get several.
  void gather(const Points& centres, std::vector<Sample>& samples) const;
  /// The same from a grid. Where that is the coarser, a sample goes to each cell whose centre it covers.
  void regrid(const Grid& from, std::vector<Sample>& samples) const;

 private:
  [[nodiscard]] Index get_index(Role role, double position) const;
  [[nodiscard]] std::vector<Range> make_cells(Role role, const std::vector<double>& centres) const;

  double resolution_;
  Grid grid_;
};

}  // namespace halocline::io
