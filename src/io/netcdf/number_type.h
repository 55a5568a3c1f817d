#pragma once

#include <cstdint>
#include <type_traits>

#include "core/index.h"

namespace halocline::io {

/// The numeric types of netCDF, with its codes.
enum class NumberType : std::uint8_t {
  int8 = 1,
  int16 = 3,
  int32 = 4,
  float32 = 5,
  float64 = 6,
  uint8 = 7,
  uint16 = 8,
  uint32 = 9,
  int64 = 10,
  uint64 = 11,
};

/// Calls `visitor` with a zero of the C++ type.
template <class Visitor>
auto with_type(NumberType type, const Visitor& visitor) {
  switch (type) {
    case NumberType::int8: return visitor(std::int8_t{});
    case NumberType::int16: return visitor(std::int16_t{});
    case NumberType::int32: return visitor(std::int32_t{});
    case NumberType::int64: return visitor(std::int64_t{});
    case NumberType::uint8: return visitor(std::uint8_t{});
    case NumberType::uint16: return visitor(std::uint16_t{});
    case NumberType::uint32: return visitor(std::uint32_t{});
    case NumberType::uint64: return visitor(std::uint64_t{});
    case NumberType::float32: return visitor(float{});
    default: return visitor(double{});
  }
}

inline Index get_size(NumberType type) {
  return with_type(type, []<class T>(T) { return bytes_of<T>; });
}

constexpr bool is_floating(NumberType type) { return type == NumberType::float32 || type == NumberType::float64; }

}  // namespace halocline::io
