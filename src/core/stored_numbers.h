#pragma once

#include <cmath>
#include <string>

#include "core/archive.h"
#include "core/index.h"

namespace halocline {

/// An archive keeps whole numbers as doubles, and a damaged one may hold a double that no `Index` can. `name` is the
/// entry's.
inline Index stored_index(double number, const std::string& name) {
  Archive::require(std::abs(number) <= 0x1p53, name);
  return static_cast<Index>(number);
}

inline Index stored_index(const Archive& archive, const std::string& name) {
  return stored_index(archive.number(name), name);
}

}  // namespace halocline
