#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <vector>

#include "core/index.h"

namespace halocline {

/// Columns are stored in panels of this many, so that one row of a panel is one cache line and one vector.
constexpr Index kPanel = 8;

template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kLine)); }
  void deallocate(T* values, std::size_t /*count*/) { ::operator delete(values, kLine); }
  bool operator==(const LineAllocator&) const = default;
};

using AlignedDoubles = std::vector<double, LineAllocator<double>>;

/// Some rows of a matrix, from a multiple of `kPanel`.
template <class T>
struct MatrixView {
  T* first;
  Index rows;
  Index columns;
  Index panel_size;

  [[nodiscard]] T* at(Index row, Index column) const {
    return first + ((column / kPanel) * panel_size) + (row * kPanel) + (column % kPanel);
  }
  operator MatrixView<const T>() const { return {first, rows, columns, panel_size}; }
};

/// A dense matrix of few columns. Zeros pad it to whole panels both ways, with at least one spare row, so that no
/// kernel needs a tail.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index columns) : rows_(rows) { set_columns(columns); }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  /// Keeps the memory, and the columns that remain. Those dropped from the last panel must already be zero.
  void set_columns(Index columns) {
    columns_ = columns;
    const Index size = ceil_div(columns, kPanel) * panel_size();
    values_.reserve(size);
    values_.resize(size);
  }

  [[nodiscard]] MatrixView<double> view(Range rows) {
    return {values_.data() + (rows.first * kPanel), rows.size(), columns_, panel_size()};
  }
  [[nodiscard]] MatrixView<const double> view(Range rows) const {
    return {values_.data() + (rows.first * kPanel), rows.size(), columns_, panel_size()};
  }
  [[nodiscard]] MatrixView<double> view() { return view({0, rows_}); }
  [[nodiscard]] MatrixView<const double> view() const { return view({0, rows_}); }

  [[nodiscard]] double& operator()(Index row, Index column) { return *view().at(row, column); }
  [[nodiscard]] double operator()(Index row, Index column) const { return *view().at(row, column); }

  /// With the padding.
  [[nodiscard]] std::span<double> values() { return values_; }
  [[nodiscard]] std::span<const double> values() const { return values_; }

 private:
  [[nodiscard]] Index panel_size() const { return round_up(rows_ + 1, kPanel) * kPanel; }

  Index rows_ = 0;
  Index columns_ = 0;
  AlignedDoubles values_;
};

/// a b
Matrix product(const Matrix& a, const Matrix& b);
/// a' b
Matrix inner_product(const Matrix& a, const Matrix& b);

/// Orthonormal columns that span those of `matrix`. Where these are dependent, other directions complete them.
Matrix orthonormalised(const Matrix& matrix);

/// Largest value first. There may be fewer vectors than values.
struct Eigenpairs {
  std::vector<double> values;
  Matrix vectors;
};

/// All values of a symmetric matrix, and its `vectors` leading vectors.
Eigenpairs leading_eigenpairs(const Matrix& symmetric, Index vectors);

}  // namespace halocline
