#include "report/plot/colours.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace halocline::report {
namespace {

std::span<const std::uint32_t> make_anchors(ColourMap map) {
  // Evenly spaced samples of the maps by van der Walt and Smith, and of Brewer's red and blue. Magma stops short of
  // its palest part, which would pass for a gap.
  static constexpr auto kViridis = std::to_array<std::uint32_t>(
      {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725});
  static constexpr auto kMagma =
      std::to_array<std::uint32_t>({0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779, 0xe75263, 0xfc8961, 0xfec488});
  static constexpr auto kDiverging = std::to_array<std::uint32_t>(
      {0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b});
  if (map == ColourMap::magma) return kMagma;
  return map == ColourMap::viridis ? kViridis : kDiverging;
}

}  // namespace

Colour colour_at(ColourMap map, double fraction) {
  const std::span<const std::uint32_t> anchors = make_anchors(map);
  const double position = fraction * static_cast<double>(anchors.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), anchors.size() - 2);
  const auto channel = [&](unsigned shift) {
    const double from = (anchors[below] >> shift) & 0xffU;
    const double to = (anchors[below + 1] >> shift) & 0xffU;
    return static_cast<std::uint8_t>(std::lround(std::lerp(from, to, position - static_cast<double>(below))));
  };
  return {channel(16), channel(8), channel(0)};
}

std::string_view series_colour(Index number) {
  static constexpr auto kColours = std::to_array<std::string_view>(
      {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"});
  return kColours.at(number % kColours.size());
}

}  // namespace halocline::report
