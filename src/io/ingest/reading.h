#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/index.h"

namespace halocline::io {

/// One valid value, exactly as decoded.
struct Sample {
  /// Within the whole grid while reading, and within the tile afterwards.
  Index pixel;
  double value;
};

/// The variables that accompany the values in our own outputs.
enum class Ancillary : std::uint8_t { lower, upper, mean, rejected, filled_share };
constexpr std::array<std::string_view, 5> kAncillarySuffixes = {"_lower", "_upper", "_mean", "_rejected",
                                                                "_filled_share"};
using AncillarySet = std::bitset<kAncillarySuffixes.size()>;

constexpr AncillarySet to_set(Ancillary ancillary) { return 1U << std::to_underlying(ancillary); }

/// What was read of one date, in pixel order.
struct Reading {
  std::vector<Sample> samples;
  /// The `Flag` of each cell that is under ice or left unfilled, or whose sample is not an observation.
  std::vector<Sample> flags;
  /// Those that were requested. Where `filled_share` has no entry, the cell's flag tells it.
  std::array<std::vector<Sample>, kAncillarySuffixes.size()> ancillaries;

  [[nodiscard]] const std::vector<Sample>& get(Ancillary ancillary) const {
    return ancillaries.at(std::to_underlying(ancillary));
  }

  /// For each sample, the fraction of what lies behind it that was estimated.
  [[nodiscard]] std::vector<Sample> compute_filled_shares() const;
  /// For each sample, its `mean` ancillary, or else its value.
  [[nodiscard]] std::vector<Sample> compute_means() const;

  static constexpr std::size_t kChannelCount = 2 + kAncillarySuffixes.size();
  /// The samples, the flags, and then each ancillary.
  [[nodiscard]] std::vector<Sample>& get_channel(std::size_t index) {
    return index == 0 ? samples : (index == 1 ? flags : ancillaries.at(index - 2));
  }
};

/// How many valid cells each quality rule has removed, by its name.
using Removals = std::map<std::string, Index>;

}  // namespace halocline::io
