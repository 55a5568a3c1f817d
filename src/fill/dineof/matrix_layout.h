#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "decomposition/grid/observations.h"
#include "decomposition/linalg/row_matrix.h"

namespace halocline {

/// How variables with the same dates make one matrix: a row for each water pixel of each, a column for each date, and
/// anomalies from one mean as its entries.
struct MatrixLayout {
  static constexpr std::int32_t kLeftOut = -1;

  struct Part {
    std::shared_ptr<const Domain> domain;
    /// This rank's row for each pixel of the tile.
    std::vector<std::int32_t> rows;
    /// A value is `offset + scale * entry`.
    double offset = 0;
    double scale = 1;
  };

  /// With `normalise`, each variable gets zero mean and unit deviation. Dates and pixels with less than `coverage`
  /// times the average number of observations are left out. Collective.
  MatrixLayout(std::span<const Observations> variables, bool normalise, double coverage);

  /// The lists pair up with the parts, and may be shorter. Entries that are left out are dropped.
  [[nodiscard]] RowMatrix matrix(std::span<const Observations> known, std::span<const Observations> withheld) const;

  [[nodiscard]] const Domain& domain() const { return *parts.front().domain; }

  std::vector<Part> parts;
  /// The date of each column, and the reverse.
  std::vector<Index> dates;
  std::vector<std::int32_t> columns;
  Index local_rows = 0;
  /// Over all ranks.
  Index cells = 0;
  /// What is taken from the values, after any normalisation, and the root mean square of the rest.
  double mean = 0;
  double deviation = 1;
};

}  // namespace halocline
