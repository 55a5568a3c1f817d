#include "series/gapfill/moments.h"

#include <algorithm>
#include <array>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "series/gapfill/moments.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halocline::series::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Each of a fixed number of lanes has its own sums, so that every vector width rounds alike.
Moments compute_moments(const float* x, const float* y, std::size_t size) {
  constexpr std::size_t kLanes = 16;
  constexpr hn::CappedTag<float, kLanes> kFloats;
  using Lanes = std::array<float, kLanes>;
  const std::size_t whole = size - (size % kLanes);
  std::array<Lanes, 2> tails;
  for (Lanes& tail : tails) tail.fill(std::nanf(""));
  std::copy(x + whole, x + size, tails[0].begin());
  std::copy(y + whole, y + size, tails[1].begin());

  std::array<Lanes, 4> sums;
  for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(kFloats)) {
    auto count = hn::Zero(kFloats);
    auto xx = count;
    auto yy = count;
    auto xy = count;
    for (std::size_t first = 0; first <= whole; first += kLanes) {
      auto one = hn::LoadU(kFloats, (first < whole ? x + first : tails[0].data()) + lane);
      auto other = hn::LoadU(kFloats, (first < whole ? y + first : tails[1].data()) + lane);
      const auto lacking = hn::IsEitherNaN(one, other);
      one = hn::IfThenZeroElse(lacking, one);
      other = hn::IfThenZeroElse(lacking, other);
      count = hn::Add(count, hn::IfThenZeroElse(lacking, hn::Set(kFloats, 1)));
      xx = hn::Add(xx, hn::Mul(one, one));
      yy = hn::Add(yy, hn::Mul(other, other));
      xy = hn::Add(xy, hn::Mul(one, other));
    }
    hn::StoreU(count, kFloats, &sums[0][lane]);
    hn::StoreU(xx, kFloats, &sums[1][lane]);
    hn::StoreU(yy, kFloats, &sums[2][lane]);
    hn::StoreU(xy, kFloats, &sums[3][lane]);
  }
  const auto total = [&](std::size_t which) { return std::accumulate(sums[which].begin(), sums[which].end(), 0.0F); };
  return {total(0), total(1), total(2), total(3)};
}

}  // namespace
}  // namespace halocline::series::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halocline::series {
namespace {
HWY_EXPORT(compute_moments);
}

Moments Moments::of(std::span<const float> x, std::span<const float> y) {
  return HWY_DYNAMIC_DISPATCH(compute_moments)(x.data(), y.data(), std::min(x.size(), y.size()));
}

}  // namespace halocline::series
#endif
