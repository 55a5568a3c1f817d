#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

// Plain arithmetic that vectorises and rounds alike everywhere, where three or four digits are enough.
namespace halocline {

/// For a positive, normal value.
[[gnu::always_inline]] inline float rough_log2(float value) {
  const auto bits = std::bit_cast<std::int32_t>(value);
  const float fraction = static_cast<float>(bits & 0x7fffff) * 0x1p-23F;
  return static_cast<float>((bits >> 23) - 127) +
         (fraction * (1.42349F + (fraction * (-0.58777F + (fraction * 0.16428F)))));
}

/// For an exponent from -120 to 0.
[[gnu::always_inline]] inline float rough_exp2(float exponent) {
  const auto whole = static_cast<std::int32_t>(exponent);
  const float rest = exponent - static_cast<float>(whole);
  // NOLINTNEXTLINE(modernize-use-std-numbers): the coefficients are a fit, not the series.
  const float power = 1 + (rest * (0.69302F + (rest * (0.23884F + (rest * (0.05266F + (rest * 0.00684F)))))));
  return power * std::bit_cast<float>((whole + 127) << 23);
}

}  // namespace halocline
