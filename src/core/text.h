#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.h"

namespace halocline {

std::string lowercase(std::string_view text);
std::string_view trimmed(std::string_view text);
/// The non-empty parts between any of the separators.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string joined(std::span<const std::string> parts, std::string_view separator = ", ");

/// Empty unless the whole text is one finite number.
std::optional<double> parse_number(std::string_view text);

/// Reads sizes such as `300M`, `1.5GB` or `2GiB`, in powers of 1024.
Index parse_bytes(std::string_view text);
/// Rounds up, in a form that `parse_bytes` reads.
std::string format_bytes(Index bytes);

/// Advice for a name that is not among the known ones: the nearest, if one is near, or else all of them.
std::string suggestion(std::string_view name, std::span<const std::string> known);

}  // namespace halocline
