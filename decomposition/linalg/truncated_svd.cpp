#include "decomposition/linalg/truncated_svd.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/parallel.h"
#include "core/random.h"
#include "decomposition/linalg/block_cyclic.h"

namespace halocline {
namespace {

/// Fewer spare vectors let the last mode stray. More cost nothing, up to a whole panel.
Index basis_size(Index modes, Index columns) { return std::min(columns, round_up(modes + 2, kPanel)); }

/// A new mode moves the matrix quickly at first, and the basis then needs two steps to keep up.
constexpr Index kRestlessCalls = 10;

/// Modes this far below the first, in variance, are rounding noise.
constexpr double kNegligible = 1e-13;

/// matrix = matrix weights, where `weights` has no more columns than rows.
void rotate(Matrix& matrix, const Matrix& weights) {
  constexpr Index kRows = SparseRows::kBlockRows;
  parallel_ranges(ceil_div(matrix.rows(), kRows), 16, [&](Range blocks) {
    Matrix rotated(kRows, weights.columns());
    for (Index first = blocks.first * kRows; first < blocks.last * kRows; first += kRows) {
      const MatrixView<double> part = matrix.view({first, std::min(matrix.rows(), first + kRows)});
      multiply(part, weights.view(), rotated.view());
      for (Index panel = 0; panel < weights.columns(); panel += kPanel) {
        std::copy_n(rotated.view().at(0, panel), part.rows * kPanel, part.at(0, panel));
      }
    }
  });
  matrix.set_columns(weights.columns());
}

}  // namespace

TruncatedSvd::TruncatedSvd(const RowMatrix& matrix, Solver solver, TimeFilter filter)
    : matrix_(&matrix), filter_(std::move(filter)), basis_(matrix.columns(), 0) {
  if (solver == Solver::exact) covariance_ = std::make_unique<BlockCyclicCovariance>(matrix.world(), matrix.columns());
}

TruncatedSvd::~TruncatedSvd() = default;

Index TruncatedSvd::working_bytes(Index modes) const {
  // The matrix's estimate and the next one, and each thread's sums over the columns.
  const Index vectors = (2 * matrix_->rows()) + ((thread_count() + 8) * matrix_->columns());
  return (vectors * round_up(basis_size(modes, matrix_->columns()), kPanel) *
          bytes_of<double>)+(covariance_ ? covariance_->working_bytes() : 0);
}

void TruncatedSvd::decompose(Index modes, LowRank& result) {
  if (covariance_) {
    solve_exactly(modes);
  } else if (std::exchange(settled_modes_, modes) != modes) {
    settle(modes);
    calls_since_settling_ = 0;
  } else {
    improve_basis();
    if (++calls_since_settling_ <= kRestlessCalls) improve_basis();
  }
  extract_modes(modes, result);
}

void TruncatedSvd::settle(Index modes) {
  constexpr Index kMaxSteps = 100;
  constexpr double kTolerance = 1e-7;
  const Index known = basis_.columns();
  if (const Index requested = basis_size(modes, basis_.rows()); requested > known) {
    basis_.set_columns(requested);
    for (Index column = known; column < requested; ++column) {
      for (Index row = 0; row < basis_.rows(); ++row) basis_(row, column) = Random(column).uniform(row) - 0.5;
    }
    basis_ = orthonormalised(basis_);
  }
  std::vector<double> previous(modes);
  for (Index step = 0; step < kMaxSteps; ++step) {
    std::vector<double> values = leading_eigenpairs(improve_basis(), 0).values;
    Index moving = 0;
    for (Index mode = 0; mode < modes; ++mode) {
      moving +=
          std::abs(values[mode] - previous[mode]) > (kTolerance * values[mode]) + (kNegligible * values[0]) ? 1 : 0;
    }
    // Processors of different kinds round differently, and all ranks must stop together.
    if (matrix_->world().max(moving) == 0) return;
    previous = std::move(values);
  }
}

Matrix TruncatedSvd::improve_basis() {
  const Matrix image = filter_.apply(matrix_->covariance_times(filter_.apply_transposed(basis_)));
  return inner_product(std::exchange(basis_, orthonormalised(image)), image);
}

void TruncatedSvd::solve_exactly(Index modes) {
  Eigenpairs pairs = covariance_->solve(ceil_div(matrix_->rows(), SparseRows::kBlockRows), modes,
                                        [&](Index block) { return filter_.apply(matrix_->dense_block(block)); });
  basis_ = std::move(pairs.vectors);
  spectrum_ = std::move(pairs.values);
  for (double& value : spectrum_) value = std::sqrt(std::max(0.0, value));
}

/// The Rayleigh-Ritz step: the best modes within the basis.
void TruncatedSvd::extract_modes(Index modes, LowRank& result) const {
  if (result.left.rows() != matrix_->rows()) result.left = Matrix(matrix_->rows(), 0);
  result.left.set_columns(basis_.columns());
  const Matrix plain = matrix_->project(basis_, &result.left);
  auto [variances, weights] =
      leading_eigenpairs(filter_.active() ? matrix_->project(filter_.apply_transposed(basis_)) : plain, modes);
  const Matrix squared_lengths = inner_product(weights, product(plain, weights));
  result.right = product(basis_, weights);
  result.singular_values.resize(modes);
  for (Index mode = 0; mode < modes; ++mode) {
    const bool real = std::min(variances[mode], squared_lengths(mode, mode)) > kNegligible * variances[0];
    result.singular_values[mode] = real ? std::sqrt(variances[mode]) : 0;
    const double scale = real ? std::sqrt(variances[mode] / squared_lengths(mode, mode)) : 0;
    for (Index row = 0; row < weights.rows(); ++row) weights(row, mode) *= scale;
  }
  rotate(result.left, weights);
}

}  // namespace halocline
