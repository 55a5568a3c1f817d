#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/index.h"

namespace halocline::report {

/// Viridis and magma rise evenly in lightness, so they also read in grey. `diverging` is light in the middle.
enum class ColourMap : std::uint8_t { viridis, magma, diverging };

/// Red, green and blue.
using Colour = std::array<std::uint8_t, 3>;

/// `fraction` is from 0 to 1.
Colour colour_at(ColourMap map, double fraction);

/// Okabe and Ito's colours, which stay apart for readers with colour blindness.
std::string_view series_colour(Index number);

}  // namespace halocline::report
