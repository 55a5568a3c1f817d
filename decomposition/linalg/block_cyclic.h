#pragma once

#include <functional>

#include "decomposition/linalg/matrix.h"
#include "mpi/communicator.h"

namespace halocline {

/// The covariance of the columns of a row-distributed matrix, and its eigenpairs, by ScaLAPACK. The covariance is
/// block-cyclic on a grid of all ranks, so no rank holds the whole of it.
class BlockCyclicCovariance {
 public:
  /// Starts MPI if a single rank has not. Collective.
  BlockCyclicCovariance(const mpi::Communicator& world, Index size);
  BlockCyclicCovariance(const BlockCyclicCovariance&) = delete;
  BlockCyclicCovariance& operator=(const BlockCyclicCovariance&) = delete;
  ~BlockCyclicCovariance();

  [[nodiscard]] Index working_bytes() const;

  /// Sums B B' over every rank's blocks B, which have `size` rows and up to `SparseRows::kBlockRows` columns. Returns
  /// all eigenvalues and the `vectors` leading eigenvectors. `block` is called on any thread. Collective.
  [[nodiscard]] Eigenpairs solve(Index blocks, Index vectors, const std::function<Matrix(Index)>& block) const;

 private:
  mpi::Communicator world_;
  Index size_;
  int system_handle_;
  /// BLACS contexts: the ranks in one line, and in a grid that is as square as can be.
  int line_;
  int grid_;
};

}  // namespace halocline
