#pragma once

#include <cstdint>

namespace halocline {

/// Random numbers as a function of a seed and of counters such as a global cell index. No state advances, so no draw
/// depends on the rank or thread that makes it.
class Random {
 public:
  explicit constexpr Random(std::int64_t seed) : state_(mixed(static_cast<std::uint64_t>(seed))) {}

  /// An independent stream.
  [[nodiscard]] constexpr Random branch(std::int64_t label) const {
    return Random(static_cast<std::int64_t>(bits(label)));
  }
  [[nodiscard]] constexpr std::uint64_t bits(std::int64_t counter) const {
    return mixed(state_ + (static_cast<std::uint64_t>(counter) * kGolden));
  }
  /// In [0, 1).
  [[nodiscard]] constexpr double uniform(std::int64_t counter) const {
    return static_cast<double>(static_cast<std::int64_t>(bits(counter) >> 11U)) * 0x1p-53;
  }
  /// In [0, limit).
  [[nodiscard]] constexpr std::int64_t below(std::int64_t limit, std::int64_t counter) const {
    return static_cast<std::int64_t>(bits(counter) % static_cast<std::uint64_t>(limit));
  }

 private:
  static constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15U;

  /// The SplitMix64 finaliser.
  static constexpr std::uint64_t mixed(std::uint64_t value) {
    value += kGolden;
    value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace halocline
