#include "learn/neural/layer_kernel.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/neural/layer_kernel.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halocline::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
constexpr Index kLanes = hn::MaxLanes(Floats());

HWY_INLINE hn::Vec<Floats> activated(hn::Vec<Floats> sum, Activation activation) {
  if (activation == Activation::none) return sum;
  // Smaller results would be subnormal, which is slow.
  const auto limit = hn::Set(Floats(), 50);
  if (activation == Activation::exponential)
    return hn::Exp(Floats(), hn::Clamp(sum, hn::Neg(limit), hn::Zero(Floats())));
  const auto one = hn::Set(Floats(), 1);
  return hn::Div(one, hn::Add(one, hn::Exp(Floats(), hn::Neg(hn::Clamp(sum, hn::Neg(limit), limit)))));
}

/// Some rows by two vectors, held in registers. Every lane takes its terms in the same order at any width.
template <Index kRows>
HWY_INLINE void multiply_rows(const StridedMatrix& left, Index first, const float* right, Index width,
                              Activation activation, float* out) {
  for (Index lane = 0; lane < width; lane += 2 * kLanes) {
    std::array<hn::Vec<Floats>, 2 * kRows> sums;
    sums.fill(hn::Zero(Floats()));
    const float* factors = left.values + (first * left.row_step);
    for (Index inner = 0; inner < left.columns; ++inner, factors += left.column_step) {
      const auto low = hn::LoadU(Floats(), right + (inner * width) + lane);
      const auto high = hn::LoadU(Floats(), right + (inner * width) + lane + kLanes);
      HWY_UNROLL(8)
      for (Index row = 0; row < kRows; ++row) {
        const auto factor = hn::Set(Floats(), factors[row * left.row_step]);
        sums[2 * row] = hn::MulAdd(factor, low, sums[2 * row]);
        sums[(2 * row) + 1] = hn::MulAdd(factor, high, sums[(2 * row) + 1]);
      }
    }
    HWY_UNROLL(16)
    for (Index i = 0; i < 2 * kRows; ++i)
      hn::StoreU(activated(sums[i], activation), Floats(), out + ((first + (i / 2)) * width) + lane + (i % 2 * kLanes));
  }
}

void multiply_matrix(const StridedMatrix& left, const float* right, Index width, Activation activation, float* out) {
  constexpr Index kRows = kLanes == 16 ? 8 : 4;
  Index row = 0;
  for (; row + kRows <= left.rows; row += kRows) multiply_rows<kRows>(left, row, right, width, activation, out);
  for (; row < left.rows; ++row) multiply_rows<1>(left, row, right, width, activation, out);
}

}  // namespace
}  // namespace halocline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halocline {
namespace {
HWY_EXPORT(multiply_matrix);
}

void multiply(const StridedMatrix& left, const float* right, Index width, Activation activation, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_matrix)(left, right, width, activation, out);
}

}  // namespace halocline
#endif
