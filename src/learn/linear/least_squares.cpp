#include "learn/linear/least_squares.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>

#include "core/vectors.h"

namespace halocline {

NormalEquations::NormalEquations(Index rows, Index terms, const std::function<double(Index, std::span<double>)>& row)
    : rows_(rows), terms_(terms), stride_(round_up(terms + 1, kLanes)), products_(terms * stride_) {
  // Several rows at a time spare most of the loads and stores of the sums.
  constexpr Index kBlock = 8;
  std::vector<double> block(kBlock * stride_);
  for (Index first = 0; first < rows; first += kBlock) {
    if (first + kBlock > rows) std::ranges::fill(block, 0);
    for (Index at = 0; at < std::min(kBlock, rows - first); ++at)
      block[(at * stride_) + terms] = row(first + at, std::span(block).subspan(at * stride_, terms));
    for_lanes(1, [values = block.data(), sums = products_.data(), terms, stride = stride_](Index) {
      for (Index one = 0; one < terms; ++one) {
        for (Index start = one - (one % kLanes); start < stride; start += kLanes) {
          std::array<double, kLanes> own{};
          std::copy_n(sums + (one * stride) + start, kLanes, own.begin());
          for (Index at = 0; at < kBlock; ++at) {
#pragma GCC unroll 1
            for (Index lane = 0; lane < kLanes; ++lane)
              own[lane] += values[(at * stride) + one] * values[(at * stride) + start + lane];
          }
          std::ranges::copy(own, sums + (one * stride) + start);
        }
      }
    });
  }
}

std::vector<double> NormalEquations::solve(double ridge) const {
  // By column, the sums above the diagonal are those below it.
  const Eigen::Map<const Eigen::MatrixXd> sums(products_.data(), stride_, terms_);
  Eigen::MatrixXd products = sums.topRows(terms_);
  // A ridge this small only settles what the rows leave open.
  products.diagonal().array() += ridge + (1e-10 * static_cast<double>(rows_));
  const Eigen::VectorXd moments = sums.row(terms_).transpose();
  const Eigen::VectorXd weights = products.ldlt().solve(moments);
  return {weights.data(), weights.data() + terms_};
}

}  // namespace halocline
