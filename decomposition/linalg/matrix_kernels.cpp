#include "decomposition/linalg/matrix_kernels.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decomposition/linalg/matrix_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halocline::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, kPanel> kDoubles;
constexpr Index kLanes = hn::MaxLanes(kDoubles);
using Vector = hn::Vec<decltype(kDoubles)>;
/// One vector for each row of a slice or panel.
using Vectors = std::array<Vector, kPanel>;
using In = MatrixView<const double>;
using Out = MatrixView<double>;

HWY_INLINE Vector add_scaled(Vector sum, double factor, Vector vector) {
  return hn::MulAdd(hn::Set(kDoubles, factor), vector, sum);
}

/// Lane i of the result is the sum of the lanes of vector i, when `kCount` is `kLanes`.
template <Index kCount>
HWY_INLINE Vector sums_of_lanes(const Vector* vectors) {
  if constexpr (kCount == 1) {
    return *vectors;
  } else {
    const Vector low = sums_of_lanes<kCount / 2>(vectors);
    const Vector high = sums_of_lanes<kCount / 2>(vectors + (kCount / 2));
    return hn::Add(hn::ConcatEven(kDoubles, high, low), hn::ConcatOdd(kDoubles, high, low));
  }
}

void multiply_rows(In a, In b, Out out) {
  for (Index column = 0; column < round_up(out.columns, kPanel); column += kLanes) {
    const double* factors = b.at(0, column);
    for (Index row = 0; row < a.rows; row += kPanel) {
      Vectors sums;
      sums.fill(hn::Zero(kDoubles));
      for (Index panel = 0; panel < a.columns; panel += kPanel) {
        const double* tile = a.at(row, panel);
        for (Index k = 0; k < std::min(kPanel, a.columns - panel); ++k) {
          const Vector factor = hn::Load(kDoubles, factors + ((panel + k) * kPanel));
          for (Index i = 0; i < kPanel; ++i) sums[i] = add_scaled(sums[i], tile[(i * kPanel) + k], factor);
        }
      }
      for (Index i = 0; i < kPanel; ++i) hn::Store(sums[i], kDoubles, out.at(row + i, column));
    }
  }
}

void inner_product_rows(In a, In b, Out out) {
  for (Index panel = 0; panel < a.columns; panel += kPanel) {
    for (Index column = 0; column < b.columns; column += kLanes) {
      Vectors sums;
      for (Index i = 0; i < kPanel; ++i) sums[i] = hn::Load(kDoubles, out.at(panel + i, column));
      const double* left = a.at(0, panel);
      const double* right = b.at(0, column);
      for (Index offset = 0; offset < a.rows * kPanel; offset += kPanel) {
        const Vector row = hn::Load(kDoubles, right + offset);
        for (Index i = 0; i < kPanel; ++i) sums[i] = add_scaled(sums[i], left[offset + i], row);
      }
      for (Index i = 0; i < kPanel; ++i) hn::Store(sums[i], kDoubles, out.at(panel + i, column));
    }
  }
}

void sparse_product(SparsePattern pattern, const double* entries, In b, Out out) {
  for (Index column = 0; column < b.columns; column += kLanes) {
    const double* table = b.at(0, column);
    double* rows = out.at(0, column);
    Index entry = 0;
    for (const Slice& slice : pattern.slices) {
      Vectors sums;
      sums.fill(hn::Zero(kDoubles));
      for (const Index end = entry + (slice.steps * kPanel); entry < end; entry += kPanel) {
        for (Index i = 0; i < kPanel; ++i) {
          sums[i] = add_scaled(sums[i], entries[entry + i], hn::Load(kDoubles, table + pattern.offsets[entry + i]));
        }
      }
      for (Index i = 0; i < kPanel; ++i) {
        double* row = rows + (slice.rows[i] * kPanel);
        hn::Store(hn::Add(hn::Load(kDoubles, row), sums[i]), kDoubles, row);
      }
    }
  }
}

void sparse_inner_product(SparsePattern pattern, const double* entries, In b, Out out) {
  for (Index column = 0; column < b.columns; column += kLanes) {
    const double* source = b.at(0, column);
    double* table = out.at(0, column);
    Index first = 0;
    for (const Slice& slice : pattern.slices) {
      const Index end = first + (slice.steps * kPanel);
      // Row by row: neighbours share their columns, so side by side each sum would wait for the one before.
      for (Index i = 0; i < kPanel; ++i) {
        const Vector row = hn::Load(kDoubles, source + (slice.rows[i] * kPanel));
        for (Index entry = first + i; entry < end; entry += kPanel) {
          double* sum = table + pattern.offsets[entry];
          hn::Store(add_scaled(hn::Load(kDoubles, sum), entries[entry], row), kDoubles, sum);
        }
      }
      first = end;
    }
  }
}

/// The entries of left right' for `kLanes` rows, whose first vectors are already loaded.
HWY_INLINE Vector estimates_at(const std::uint16_t* rows, const std::uint32_t* offsets, const Vectors& loaded, In left,
                               In right) {
  Vectors products;
  for (Index i = 0; i < kLanes; ++i) products[i] = hn::Mul(loaded[i], hn::Load(kDoubles, right.first + offsets[i]));
  for (Index column = kLanes; column < left.columns; column += kLanes) {
    const double* source = left.at(0, column);
    const double* table = right.at(0, column);
    for (Index i = 0; i < kLanes; ++i) {
      products[i] = hn::MulAdd(hn::Load(kDoubles, source + (rows[i] * kPanel)), hn::Load(kDoubles, table + offsets[i]),
                               products[i]);
    }
  }
  return sums_of_lanes<kLanes>(products.data());
}

double residual_rows(SparsePattern pattern, const float* values, In left, In right, double* residuals) {
  constexpr hn::Rebind<float, decltype(kDoubles)> kFloats;
  Vector squares = hn::Zero(kDoubles);
  Index first = 0;
  for (const Slice& slice : pattern.slices) {
    const Index end = first + (slice.steps * kPanel);
    for (Index lane = 0; lane < kPanel; lane += kLanes) {
      Vectors loaded;
      for (Index i = 0; i < kLanes; ++i) loaded[i] = hn::Load(kDoubles, left.first + (slice.rows[lane + i] * kPanel));
      for (Index entry = first + lane; entry < end; entry += kPanel) {
        const Vector residual = hn::Sub(hn::PromoteTo(kDoubles, hn::LoadU(kFloats, values + entry)),
                                        estimates_at(&slice.rows[lane], pattern.offsets + entry, loaded, left, right));
        const Vector change = hn::Sub(residual, hn::Load(kDoubles, residuals + entry));
        squares = hn::MulAdd(change, change, squares);
        hn::Store(residual, kDoubles, residuals + entry);
      }
    }
    first = end;
  }
  return hn::ReduceSum(kDoubles, squares);
}

}  // namespace
}  // namespace halocline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halocline {
namespace {

HWY_EXPORT(multiply_rows);
HWY_EXPORT(inner_product_rows);
HWY_EXPORT(sparse_product);
HWY_EXPORT(sparse_inner_product);
HWY_EXPORT(residual_rows);

}  // namespace

void multiply(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> out) {
  HWY_DYNAMIC_DISPATCH(multiply_rows)(a, b, out);
}

void add_inner_product(MatrixView<const double> a, MatrixView<const double> b, MatrixView<double> out) {
  HWY_DYNAMIC_DISPATCH(inner_product_rows)(a, b, out);
}

void add_sparse_product(SparsePattern pattern, const double* entries, MatrixView<const double> b,
                        MatrixView<double> out) {
  HWY_DYNAMIC_DISPATCH(sparse_product)(pattern, entries, b, out);
}

void add_sparse_inner_product(SparsePattern pattern, const double* entries, MatrixView<const double> b,
                              MatrixView<double> out) {
  HWY_DYNAMIC_DISPATCH(sparse_inner_product)(pattern, entries, b, out);
}

double update_residuals(SparsePattern pattern, const float* values, MatrixView<const double> left,
                        MatrixView<const double> right, double* residuals) {
  return HWY_DYNAMIC_DISPATCH(residual_rows)(pattern, values, left, right, residuals);
}

}  // namespace halocline
#endif
