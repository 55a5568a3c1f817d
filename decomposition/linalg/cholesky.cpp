#include "decomposition/linalg/cholesky.h"

#include <Eigen/Cholesky>

namespace halocline {
namespace {

/// The storage order of a symmetric matrix does not matter.
Eigen::LLT<Eigen::MatrixXd> factorise(std::span<const double> matrix, Index order) {
  return Eigen::LLT<Eigen::MatrixXd>(Eigen::Map<const Eigen::MatrixXd>(matrix.data(), order, order));
}

}  // namespace

std::vector<double> solve_positive_definite(std::span<const double> matrix, std::span<const double> right_side) {
  const Index order = std::ssize(right_side);
  Eigen::MatrixXd solution = Eigen::Map<const Eigen::MatrixXd>(right_side.data(), order, 1);
  factorise(matrix, order).solveInPlace(solution);
  return {solution.data(), solution.data() + order};
}

std::vector<double> invert_cholesky_factor(std::span<const double> matrix, Index order) {
  // The inverse of the upper factor, by columns, is that of the lower one by rows.
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(order, order);
  factorise(matrix, order).matrixU().solveInPlace(inverse);
  return {inverse.data(), inverse.data() + inverse.size()};
}

}  // namespace halocline
