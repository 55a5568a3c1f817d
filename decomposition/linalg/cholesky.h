// Small symmetric positive definite systems, which every rank solves alike. Matrices are square and row-major.
#pragma once

#include <span>
#include <vector>

#include "core/index.h"

namespace halocline {

std::vector<double> solve_positive_definite(std::span<const double> matrix, std::span<const double> right_side);

/// The inverse of the lower Cholesky factor. Its rows are orthonormal under `matrix`.
std::vector<double> invert_cholesky_factor(std::span<const double> matrix, Index order);

}  // namespace halocline
