#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "decomposition/linalg/sparse_rows.h"

namespace halocline {

/// The matrix left right'.
struct LowRank {
  /// This rank's rows. Over all ranks, the length of each column is its singular value.
  Matrix left;
  /// Orthonormal columns, the same on all ranks.
  Matrix right;
  std::vector<double> singular_values;
};

/// A matrix whose rows are spread over the ranks. It has known entries, and a low-rank estimate of all others. It is
/// held as that estimate plus a residual at each known entry, so the work of a product follows the known entries.
/// Withheld entries are not part of it, but their residuals are tracked. Every call that gives a sum is collective.
class RowMatrix {
 public:
  /// Sums of squares over some of the cells.
  struct Squares {
    double everywhere = 0;
    double known = 0;
    double withheld = 0;
  };

  /// The estimate starts as zero.
  RowMatrix(const mpi::Communicator& world, SparseRows known, SparseRows withheld);

  [[nodiscard]] const mpi::Communicator& world() const { return world_; }
  /// On this rank.
  [[nodiscard]] Index rows() const { return sets_[0].rows(); }
  [[nodiscard]] Index columns() const { return sets_[0].columns(); }
  [[nodiscard]] Index known_entries() const { return world_.sum(sets_[0].entries()); }
  [[nodiscard]] Index withheld_entries() const { return world_.sum(sets_[1].entries()); }
  [[nodiscard]] const LowRank& estimate() const { return estimate_; }

  /// Keeps the residuals between passes if they fit in this much memory. Otherwise each pass computes them again.
  void limit_memory(Index bytes);
  /// Makes the withheld entries part of the matrix, or takes them out again.
  void show_withheld(bool shown) { shown_sets_ = shown ? 2 : 1; }

  /// Makes `other` the estimate, and hands the old one back in its place. Returns the squares of their difference.
  Squares exchange_estimate(LowRank& other);
  void clear_estimate();

  [[nodiscard]] Squares estimate_squares() const;
  /// Of the known and the withheld entries less their estimates.
  [[nodiscard]] Squares residual_squares() const;
  /// Of the known and the withheld entries themselves.
  [[nodiscard]] Squares value_squares() const;

  /// X' X basis
  [[nodiscard]] Matrix covariance_times(const Matrix& basis) const;
  /// Returns Y' Y, where Y is X basis. With `image`, this rank's rows of Y are kept there.
  [[nodiscard]] Matrix project(const Matrix& basis, Matrix* image = nullptr) const;
  /// The rows of one block of `SparseRows`, as the columns of a dense matrix.
  [[nodiscard]] Matrix dense_block(Index block) const;

 private:
  /// The entries of one set in one block.
  struct Entries {
    std::span<const Slice> slices;
    Loaded<std::uint32_t> offsets;
    double* residuals;

    [[nodiscard]] SparsePattern pattern() const { return {slices, offsets.begin()}; }
  };
  using Visit = std::function<void(Index block, Matrix& scratch, std::span<Matrix> sums)>;

  /// Valid until this thread next asks for the same set.
  [[nodiscard]] Entries entries(Index set, Index block) const;
  double update(Index set, Index block, const Entries& entries, const LowRank& estimate) const;
  [[nodiscard]] Squares entry_squares(double value_weight, double residual_weight) const;
  /// Visits the blocks on several threads, each with its own copy of `zeros`. Returns this rank's totals.
  [[nodiscard]] std::vector<Matrix> sum_over_blocks(std::vector<Matrix> zeros, Index scratch_columns,
                                                    const Visit& visit) const;

  mpi::Communicator world_;
  /// Known, and withheld.
  std::array<SparseRows, 2> sets_;
  Index shown_sets_ = 1;
  /// The blocks of each thread. A fixed share makes the sums repeatable.
  std::vector<Range> shares_;
  LowRank estimate_;
  /// For each set and block. A block's are empty until they are first needed.
  mutable std::array<std::vector<AlignedDoubles>, 2> residuals_;
  bool keeps_residuals_ = true;
};

}  // namespace halocline
