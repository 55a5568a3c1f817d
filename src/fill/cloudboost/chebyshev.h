#pragma once

#include <optional>

#include "fill/cloudboost/block_data_term.h"

namespace halocline {

/// A quadratic penalty on an image f at each pixel: value f^2 + gradient |grad f|^2 + laplacian (Laplacian f)^2.
struct PenaltyWeights {
  float value;
  float gradient;
  float laplacian;
};

/// A Gaussian Markov random field in space and time: a persistent component, and optionally a transient one that is
/// independent between dates.
struct GmrfPrior {
  PenaltyWeights persistent;
  /// On the persistent component's change over one time step.
  PenaltyWeights change;
  std::optional<PenaltyWeights> transient;

  [[nodiscard]] Index parts() const { return transient ? 2 : 1; }
};

struct ChebyshevOptions {
  Index iteration_count;
  /// Modes whose eigenvalue is at least the largest over this converge.
  double condition_number;
};

/// Moves `solution` toward the least cost under the prior and the evidence, by Chebyshev's iteration with each block's
/// dates solved together. That needs no sum over the grid, so the tiling changes no bit. `solution` has the persistent
/// component of each date, then any transient components, and its halo is filled before and after. `spare` is working
/// space. Collective.
void solve_chebyshev(const CoarseGrid& coarse_grid, const GmrfPrior& prior, const BlockDataTerm& data_term,
                     ChebyshevOptions chebyshev, Field<float>& solution, Field<float>& spare);

}  // namespace halocline
