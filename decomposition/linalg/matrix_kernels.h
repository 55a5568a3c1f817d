#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "decomposition/linalg/matrix.h"

/// The inner loops of the row-distributed matrix. They use fused multiply-add where the processor has it.
namespace halocline {

/// `kPanel` sparse rows of about the same length, stored side by side: each step holds one entry of each row. Shorter
/// rows are padded with zeros in the spare column that follows the last.
struct Slice {
  std::array<std::uint16_t, kPanel> rows;
  std::int32_t steps;
};

/// Where the entries of a block of rows are.
struct SparsePattern {
  std::span<const Slice> slices;
  /// Each entry's column, times `kPanel`.
  const std::uint32_t* offsets;
};

/// out = a b
void multiply(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> out);
/// out += a' b
void add_inner_product(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> out);

/// out += S b, for the sparse matrix S with these entries.
void add_sparse_product(SparsePattern pattern, const double* entries, MatrixView<const double> b,
                        MatrixView<double> out);
/// out += S' b
void add_sparse_inner_product(SparsePattern pattern, const double* entries, MatrixView<const double> b,
                              MatrixView<double> out);

/// Sets each residual to its value less the entry of left right'. Returns the sum of the squared changes.
double update_residuals(SparsePattern pattern, const float* values, MatrixView<const double> left,
                        MatrixView<const double> right, double* residuals);

}  // namespace halocline
