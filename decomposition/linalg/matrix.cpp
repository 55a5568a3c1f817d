#include "decomposition/linalg/matrix.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "decomposition/linalg/matrix_kernels.h"

namespace halocline {
namespace {

Eigen::MatrixXd to_eigen(const Matrix& matrix) {
  return Eigen::MatrixXd::NullaryExpr(matrix.rows(), matrix.columns(),
                                      [&](Eigen::Index row, Eigen::Index column) { return matrix(row, column); });
}

Matrix from_eigen(const Eigen::MatrixXd& dense) {
  Matrix matrix(dense.rows(), dense.cols());
  for (Index column = 0; column < dense.cols(); ++column) {
    for (Index row = 0; row < dense.rows(); ++row) matrix(row, column) = dense(row, column);
  }
  return matrix;
}

}  // namespace

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows(), b.columns());
  multiply(a.view(), b.view(), result.view());
  return result;
}

Matrix inner_product(const Matrix& a, const Matrix& b) {
  Matrix result(a.columns(), b.columns());
  add_inner_product(a.view(), b.view(), result.view());
  return result;
}

Matrix orthonormalised(const Matrix& matrix) {
  const Eigen::HouseholderQR<Eigen::MatrixXd> factors(to_eigen(matrix));
  return from_eigen(factors.householderQ() * Eigen::MatrixXd::Identity(matrix.rows(), matrix.columns()));
}

Eigenpairs leading_eigenpairs(const Matrix& symmetric, Index vectors) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(to_eigen(symmetric));
  const Eigen::VectorXd values = solver.eigenvalues().reverse();
  return {{values.begin(), values.end()}, from_eigen(solver.eigenvectors().rightCols(vectors).rowwise().reverse())};
}

}  // namespace halocline
