#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "decomposition/linalg/truncated_svd.h"
#include "fill/dineof/matrix_layout.h"

namespace halocline {

/// The settings that steer the iterations, under their DINEOF names.
struct Schedule {
  /// The first and the largest number of modes.
  Index neini = 1;
  Index nev = 1;
  /// For each number of modes: the most iterations, and the change that ends them sooner.
  Index nitemax = 300;
  double toliter = 1e-3;
  Solver solver = Solver::subspace;
  /// The search ends after three stages without a new least error. The Fortran program waits for three rises in a row.
  bool impatient = false;
};

/// The iterations with one number of modes.
struct Stage {
  Index modes = 0;
  /// The root mean square at the withheld entries. NaN if there are none.
  double error = 0;
  /// For each iteration, how far it moved the gaps: the root mean square, over the deviation of the data.
  std::vector<double> changes;
  bool converged = false;
};

/// The DINEOF iteration: decompose the matrix, put the leading modes into its gaps, and do it again. Every call is
/// collective.
class ModeSearch {
 public:
  /// Starts from the first mode of the matrix with zeros in its gaps. Both arguments must outlive this.
  ModeSearch(const MatrixLayout& layout, RowMatrix& matrix, const Schedule& schedule, TimeFilter filter);

  /// Adds modes one at a time, until `nev` or until the error has stopped falling. `reached` is told of each
  /// stage, and whether its error is the least so far.
  std::vector<Stage> climb(const std::function<void(const Stage&, bool best)>& reached = {});

  /// The last pass of the Fortran program: goes back to `estimate`, and converges once more. The withheld entries take
  /// part in its first decomposition.
  Stage finish(LowRank estimate);

  [[nodiscard]] const std::vector<double>& spectrum() const { return svd_.spectrum(); }

 private:
  enum class Pass : std::uint8_t { first, later, last };

  void make_room(Index modes);
  RowMatrix::Squares iterate(Index modes);
  Stage converge(Index modes, Pass pass);

  const MatrixLayout* layout_;
  RowMatrix* matrix_;
  Schedule schedule_;
  TruncatedSvd svd_;
  LowRank spare_;
};

/// Logs one warning if any stage ran out of iterations.
void report_unconverged(std::span<const Stage> stages, const Schedule& schedule, std::string_view task);

/// The stage with the least error.
const Stage& find_best(std::span<const Stage> stages);

}  // namespace halocline
