#pragma once

#include <cstdint>
#include <span>

#include "core/index.h"

namespace halocline {

/// `out[i]` is the sum over `k` from -r to r of `weights[|k|] * centre[i + k * step]`.
void convolve(const float* centre, Index step, std::span<const float> weights, std::span<float> out);

/// Copies the values whose mark is not 0 to the start of `out`, which needs room for 16 more than that.
void compress(const float* values, std::span<const std::uint8_t> marks, float* out);

}  // namespace halocline
