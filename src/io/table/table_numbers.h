#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// Numbers as people write them: `1,234.5`, `1.234,5`, `1 234,5`, `−3`.
namespace halocline::io {

enum class DecimalMark : std::uint8_t { unknown, point, comma };

/// The mark that a cell proves. `1,234` and `1.234` prove none.
DecimalMark mark_shown_by(std::string_view cell);
/// Empty unless the whole cell is a finite number with this mark, and with any thousands in groups of three.
std::optional<double> read_number(std::string_view cell, DecimalMark mark);

}  // namespace halocline::io
