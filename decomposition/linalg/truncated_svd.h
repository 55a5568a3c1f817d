#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "decomposition/filters/time_filter.h"
#include "decomposition/linalg/row_matrix.h"

namespace halocline {

class BlockCyclicCovariance;

enum class Solver : std::uint8_t {
  /// Subspace iteration on the known entries and the estimate, from the last call's vectors.
  subspace,
  /// Every eigenpair of the dense covariance of the columns, by ScaLAPACK.
  exact,
};

/// The leading modes of a `RowMatrix` X that changes little from call to call. With a filter F, the right vectors v and
/// the values are those of X F', and each left vector is X v scaled to unit length. Without, this is the usual SVD.
class TruncatedSvd {
 public:
  /// `matrix` must outlive this. Collective.
  TruncatedSvd(const RowMatrix& matrix, Solver solver, TimeFilter filter);
  TruncatedSvd(const TruncatedSvd&) = delete;
  TruncatedSvd& operator=(const TruncatedSvd&) = delete;
  ~TruncatedSvd();

  /// The most that is needed beside the matrix's entries, on one rank.
  [[nodiscard]] Index working_bytes(Index modes) const;

  /// Reuses the memory of `result`. The subspace solver runs until its values settle when `modes` is new, and otherwise
  /// takes a step or two. Collective.
  void decompose(Index modes, LowRank& result);

  /// Every singular value of the last call, from the exact solver. Empty for the other.
  [[nodiscard]] const std::vector<double>& spectrum() const { return spectrum_; }

 private:
  void settle(Index modes);
  /// One step of subspace iteration. Returns the projection of the filtered covariance on the basis as it was.
  Matrix improve_basis();
  void solve_exactly(Index modes);
  void extract_modes(Index modes, LowRank& result) const;

  const RowMatrix* matrix_;
  TimeFilter filter_;
  std::unique_ptr<BlockCyclicCovariance> covariance_;
  /// Orthonormal columns whose span holds the right vectors.
  Matrix basis_;
  Index settled_modes_ = 0;
  Index calls_since_settling_ = 0;
  std::vector<double> spectrum_;
};

}  // namespace halocline
