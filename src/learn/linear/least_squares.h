#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/index.h"

namespace halocline {

class NormalEquations {
 public:
  /// `row` fills in one row's terms, and returns its target. Terms should be of a size near 1.
  NormalEquations(Index rows, Index terms, const std::function<double(Index, std::span<double>)>& row);

  /// The weights that fit the rows best, with `ridge` times their squares as a penalty. Terms that repeat others share
  /// their weight.
  [[nodiscard]] std::vector<double> solve(double ridge = 0) const;

 private:
  static constexpr Index kLanes = 8;

  Index rows_;
  Index terms_;
  Index stride_;
  /// For each term, its products with the later ones, and then with the target.
  std::vector<double> products_;
};

inline std::vector<double> least_squares(Index rows, Index terms,
                                         const std::function<double(Index, std::span<double>)>& row) {
  return NormalEquations(rows, terms, row).solve();
}

}  // namespace halocline
