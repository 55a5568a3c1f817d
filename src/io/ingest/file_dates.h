#pragma once

#include <optional>
#include <string_view>

#include "core/calendar.h"
#include "io/netcdf/attributes.h"

namespace halocline::io {

/// When a file's one image was taken.
struct Coverage {
  /// Days since 1970.
  double start = 0;
  /// In days; 0 for an instant, or where nothing says.
  double length = 0;
};

/// The first date in a text, such as `20240101`, `2024-01-01`, `2024001` or `2024_01`, with any clock time or last
/// date that follows it.
std::optional<Coverage> coverage_in_name(Calendar calendar, std::string_view name);

/// By the global attributes, or else by the name. NASA's Level 3 goes by its name first.
std::optional<Coverage> coverage_of_file(Calendar calendar, std::string_view name, const Attributes& globals);

}  // namespace halocline::io
