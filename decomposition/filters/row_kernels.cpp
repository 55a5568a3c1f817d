#include "decomposition/filters/row_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decomposition/filters/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halocline::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
constexpr Index kLanes = hn::MaxLanes(Floats());

/// `kRadius` is 0 where it is known only at run time.
template <Index kRadius, class Tag>
HWY_INLINE void convolve_at(Tag tag, const float* centre, Index step, std::span<const float> weights, float* out) {
  auto sum = hn::Mul(hn::Set(tag, weights[0]), hn::LoadU(tag, centre));
  for (Index k = 1; k <= (kRadius > 0 ? kRadius : std::ssize(weights) - 1); ++k) {
    const auto pair = hn::Add(hn::LoadU(tag, centre - (k * step)), hn::LoadU(tag, centre + (k * step)));
    sum = hn::Add(sum, hn::Mul(hn::Set(tag, weights[k]), pair));
  }
  hn::StoreU(sum, tag, out);
}

template <Index kRadius>
void convolve_with(const float* centre, Index step, std::span<const float> weights, float* HWY_RESTRICT out,
                   Index count) {
  if (count < kLanes) {
    for (Index i = 0; i < count; ++i)
      convolve_at<kRadius>(hn::CappedTag<float, 1>(), centre + i, step, weights, out + i);
    return;
  }
  for (Index i = 0; i < count - kLanes; i += kLanes) convolve_at<kRadius>(Floats(), centre + i, step, weights, out + i);
  // The last vector overlaps the one before, so there is no tail.
  convolve_at<kRadius>(Floats(), centre + count - kLanes, step, weights, out + count - kLanes);
}

void convolve_row(const float* centre, Index step, std::span<const float> weights, std::span<float> out) {
  (weights.size() == 4 ? convolve_with<3> : convolve_with<0>)(centre, step, weights, out.data(), std::ssize(out));
}

void compress_row(const float* values, std::span<const std::uint8_t> marks, float* out) {
  constexpr Floats kFloats;
  constexpr hn::RebindToSigned<Floats> kIntegers;
  constexpr hn::Rebind<std::uint8_t, Floats> kBytes;
  const auto is_marked = [&](hn::Vec<decltype(kBytes)> bytes) HWY_ATTR {
    return hn::RebindMask(kFloats, hn::Gt(hn::PromoteTo(kIntegers, bytes), hn::Zero(kIntegers)));
  };
  for (std::size_t i = 0; i < marks.size(); i += kLanes) {
    const std::size_t left = marks.size() - i;
    const auto marked = is_marked(left >= kLanes ? hn::LoadU(kBytes, &marks[i]) : hn::LoadN(kBytes, &marks[i], left));
    const auto loaded = left >= kLanes ? hn::LoadU(kFloats, values + i) : hn::LoadN(kFloats, values + i, left);
    hn::StoreU(hn::Compress(loaded, marked), kFloats, out);
    out += hn::CountTrue(kFloats, marked);
  }
}

}  // namespace
}  // namespace halocline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halocline {
namespace {

HWY_EXPORT(convolve_row);
HWY_EXPORT(compress_row);

}  // namespace

void convolve(const float* centre, Index step, std::span<const float> weights, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(convolve_row)(centre, step, weights, out);
}

void compress(const float* values, std::span<const std::uint8_t> marks, float* out) {
  HWY_DYNAMIC_DISPATCH(compress_row)(values, marks, out);
}

}  // namespace halocline
#endif
