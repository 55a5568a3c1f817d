#include "core/vectors.h"

#include <hwy/targets.h>

#include <array>
#include <utility>

#include "core/error.h"

namespace halocline {
namespace {

constexpr std::array<std::string_view, 3> kNames = {"baseline", "avx2", "avx512"};

VectorSet widest_supported() {
  const std::int64_t targets = hwy::SupportedTargets();
  if ((targets & HWY_AVX3) != 0) return VectorSet::avx512;
  return (targets & HWY_AVX2) != 0 ? VectorSet::avx2 : VectorSet::baseline;
}

VectorSet& chosen() {
  static VectorSet set = widest_supported();
  return set;
}

}  // namespace

VectorSet vector_set() { return chosen(); }

std::string_view vector_set_name() { return kNames.at(std::to_underlying(vector_set())); }

void limit_vectors(VectorSet widest) {
  // Highway gives better targets lower bits.
  constexpr std::array<std::int64_t, 3> kDisabled = {(2 * HWY_AVX2) - 1, HWY_AVX2 - 1, 0};
  hwy::DisableTargets(kDisabled.at(std::to_underlying(widest)));
  chosen() = widest_supported();
  // Asking what is supported binds Highway's kernels to all of it, whatever is disabled.
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

VectorSet parse_vector_set(std::string_view name) {
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (kNames.at(i) == name) return static_cast<VectorSet>(i);
  }
  fail("'{}' is not a vector set; choose from baseline, avx2, avx512", name);
}

}  // namespace halocline
