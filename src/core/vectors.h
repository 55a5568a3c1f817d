#pragma once

#include <cstdint>
#include <string_view>

#include "core/index.h"

namespace halocline {

enum class VectorSet : std::uint8_t { baseline, avx2, avx512 };

/// The widest that the processor has and that `limit_vectors` allows.
VectorSet vector_set();
std::string_view vector_set_name();

/// Also binds Highway's kernels. Results do not change. Call it while no other thread works.
void limit_vectors(VectorSet widest);
/// Takes `baseline`, `avx2` or `avx512`.
VectorSet parse_vector_set(std::string_view name);

namespace lanes {

template <class Body>
[[gnu::always_inline]] inline void loop(Index count, const Body body) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (Index i = 0; i < count; ++i) body(i);
}

#ifdef __x86_64__
template <class Body>
[[gnu::target("avx2"), gnu::flatten]] void on_avx2(Index count, const Body& body) {
  loop(count, body);
}
template <class Body>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten]] void on_avx512(Index count, const Body& body) {
  loop(count, body);
}
#endif

}  // namespace lanes

/// Runs `body(i)` for [0, count), compiled for each vector set. No index may read what another writes. The body
/// captures by value, so that the compiler can keep its pointers in registers.
template <class Body>
void for_lanes(Index count, const Body& body) {
#ifdef __x86_64__
  if (vector_set() == VectorSet::avx512) return lanes::on_avx512(count, body);
  if (vector_set() == VectorSet::avx2) return lanes::on_avx2(count, body);
#endif
  lanes::loop(count, body);
}

}  // namespace halocline
