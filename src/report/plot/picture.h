#pragma once

#include <cstdint>
#include <string>

#include "core/field.h"
#include "report/plot/colours.h"

namespace halocline::report {

/// What a pixel of a picture shows: land, a gap, or one of the steps of a colour map.
constexpr std::uint8_t kLandShade = 0;
constexpr std::uint8_t kGapShade = 1;
constexpr int kColourSteps = 128;

/// The step at a fraction of a colour map. What is beyond an end takes that end's.
std::uint8_t shade_at(double fraction);

/// A PNG image as a `data:` address. The first row is at the bottom.
std::string picture_uri(const Field<std::uint8_t>& shades, ColourMap colours);

}  // namespace halocline::report
