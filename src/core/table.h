#pragma once

#include <span>
#include <vector>

#include "core/index.h"

namespace halocline {

/// Numbers laid out by column. Each column has spare room, so vector loops need no tail.
template <class T>
class Columns {
 public:
  /// Loops may run on to the next multiple of this many rows.
  static constexpr Index kRowMultiple = 256;

  Columns() = default;
  /// The odd multiple of 64 keeps the columns out of each other's cache sets.
  Columns(Index columns, Index capacity)
      : columns_(columns), stride_(round_up(capacity, kRowMultiple) + 64), values_(columns * stride_) {}

  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] Index capacity() const { return stride_ - 64; }
  void set_rows(Index rows) { rows_ = rows; }

  [[nodiscard]] T* data(Index column) { return values_.data() + (column * stride_); }
  [[nodiscard]] const T* data(Index column) const { return values_.data() + (column * stride_); }
  [[nodiscard]] std::span<T> column(Index index) { return std::span(data(index), rows_); }
  [[nodiscard]] std::span<const T> column(Index index) const { return std::span(data(index), rows_); }

 private:
  Index columns_ = 0;
  Index rows_ = 0;
  Index stride_ = 64;
  std::vector<T> values_;
};

/// What a regressor sees. NaN is missing.
using Table = Columns<float>;

}  // namespace halocline
