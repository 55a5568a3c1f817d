#pragma once

#include <limits>
#include <span>
#include <vector>

#include "io/netcdf/attributes.h"

namespace halocline::io {

struct ValidRange {
  double lowest = -std::numeric_limits<double>::max();
  double highest = std::numeric_limits<double>::max();
};

/// How stored numbers become values, by the CF conventions.
struct Packing {
  /// Unsigned where `_Unsigned` or the valid range says so.
  NumberType stored_type = NumberType::float32;
  double scale = 1;
  double offset = 0;
  /// The stored numbers that mean "missing".
  std::vector<double> missing;
  ValidRange stored_range;
  /// In the variable's units.
  ValidRange range;
  /// Whether decoded values need a double. If not, they are computed as floats.
  bool double_precision = false;
  /// Whether the unpacked numbers are the values' common logarithms, as OLCI's units `lg(re ...)` say.
  bool logarithmic = false;

  static Packing of(NumberType type, const Attributes& attributes);

  /// Replaces the valid range by one in the variable's units.
  void limit_to(const ValidRange& values);

  /// Decodes in place. Missing values become NaN.
  void decode(std::span<double> values) const;
};

/// The attributes that still hold once values are decoded.
Attributes without_packing(Attributes attributes);

}  // namespace halocline::io
