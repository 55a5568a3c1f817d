#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace halocline::report {

/// A drawing that needs no style sheet, so that it can be saved as it is.
struct Svg {
  std::string markup;
};

/// Text that stays text in HTML and SVG, also inside an attribute. Very long text is cut.
std::string escaped(std::string_view text);

std::string data_uri(std::string_view media_type, std::span<const unsigned char> bytes);

/// A number for reading, to this many significant digits. NaN is a dash.
std::string rounded(double value, int digits = 3);
/// A share as in `87.5%`.
std::string percent(double share);
/// A count as in `12,345`.
std::string grouped(long count);

/// As in `RMSE (mg m-3)`. Empty units add nothing.
std::string with_units(std::string_view name, std::string_view units);

}  // namespace halocline::report
