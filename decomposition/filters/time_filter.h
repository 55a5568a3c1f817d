#pragma once

#include <span>
#include <vector>

#include "decomposition/linalg/matrix.h"

namespace halocline {

/// F, some explicit steps of diffusion along dates at any spacing, with no flux through the ends.
class TimeFilter {
 public:
  /// Changes nothing.
  TimeFilter() = default;
  /// `times` ascend, and `alpha` is in their unit squared.
  TimeFilter(std::span<const double> times, double alpha, Index steps);

  /// Above this the steps amplify what they should damp.
  static double largest_stable_alpha(std::span<const double> times);

  [[nodiscard]] bool active() const { return steps_ > 0; }

  /// F series, where `series` has a row for each date.
  [[nodiscard]] Matrix apply(Matrix series) const;
  /// F' series
  [[nodiscard]] Matrix apply_transposed(Matrix series) const;

 private:
  /// The weights of the date before, the date itself and the date after.
  struct Stencil {
    double before = 0;
    double own = 1;
    double after = 0;
  };

  [[nodiscard]] Matrix diffuse(Matrix series, std::span<const Stencil> stencils) const;

  Index steps_ = 0;
  std::vector<Stencil> forward_;
  std::vector<Stencil> transposed_;
};

}  // namespace halocline
