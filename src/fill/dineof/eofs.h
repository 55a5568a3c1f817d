#pragma once

#include <vector>

#include "decomposition/grid/slabs.h"
#include "fill/dineof/matrix_layout.h"

namespace halocline {

/// The modes of a reconstruction, as maps and series. A value is its variable's offset, plus its scale times the sum
/// over the modes of map x singular value x series.
struct Eofs {
  /// Takes the estimate of `matrix`. Each mode's largest weight in time is made positive. Collective.
  Eofs(MatrixLayout of, const RowMatrix& matrix);

  [[nodiscard]] Index modes() const { return std::ssize(singular_values); }

  /// One mode's dates after another's, as files hold them.
  [[nodiscard]] std::vector<double> series_by_mode() const;

  /// Gives the dates that were left out of the fit a series, from the dates on each side, and the first variable's
  /// pixels a map, from the nearest pixels. Collective.
  void extend();

  /// A layer for each date, on the tile.
  template <class T>
  void reconstruct(Index variable, Slab dates, Field<T>& values) const;

  MatrixLayout layout;
  std::vector<double> singular_values;
  /// The percentage of the filled matrix's sum of squares.
  std::vector<double> explained_variance;
  /// For each variable, a layer for each mode. Over the pixels in the fit, of all variables, each has unit length.
  std::vector<Field<double>> maps;
  /// A row for each date. Over the dates in the fit, the columns are orthonormal.
  Matrix series;
};

}  // namespace halocline
