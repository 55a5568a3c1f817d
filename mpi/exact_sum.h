#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "mpi/communicator.h"

namespace halocline::mpi {

/// A sum of finite floats without rounding, so that neither their order nor the rank count changes it.
class ExactSum {
 public:
  void add(float term) {
    const auto bits = std::bit_cast<std::uint32_t>(term);
    const std::uint32_t exponent = (bits >> 23U) & 0xffU;
    // Subnormal numbers have no leading one, and the scale of the smallest exponent.
    const std::uint64_t fraction = bits & 0x7fffffU;
    const std::uint64_t mantissa = exponent == 0 ? fraction << 1U : fraction | 0x800000U;
    const auto magnitude = static_cast<std::int64_t>(mantissa << (exponent % kBinades));
    bins_[exponent / kBinades] += (bits >> 31U) != 0 ? -magnitude : magnitude;
  }

  [[nodiscard]] double value() const;

  /// Replaces each sum by its total over the ranks. Collective.
  static void reduce(const Communicator& world, std::span<ExactSum> sums);

  /// The total over the ranks. Collective.
  [[nodiscard]] double total(const Communicator& world) const;

 private:
  /// Each bin is a 128-bit fixed-point sum of the terms in this many powers of two.
  static constexpr std::uint32_t kBinades = 32;
  std::array<__int128_t, 256 / kBinades> bins_{};
};

}  // namespace halocline::mpi
