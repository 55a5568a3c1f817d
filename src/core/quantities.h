// What a variable's names say about its physics. Every decision by name goes through this table.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace halocline {

constexpr double kUnbounded = std::numeric_limits<double>::max();

struct QuantityNames {
  std::string name;
  std::string standard_name;
  std::string long_name;
  std::string units;
  /// Without its directory. It counts only for a generic `name` such as `band_1`.
  std::string file_name;
};

enum class Distribution : std::uint8_t { unknown, linear, log_normal, circular };

struct Quantity {
  /// For messages. Empty for a quantity that is not in the table.
  std::string_view label;
  Distribution distribution = Distribution::unknown;
  /// The physical range, in the variable's units.
  double minimum = -kUnbounded;
  double maximum = kUnbounded;
  /// True if exact zeros are common measurements, as for sea ice, and so never a missing-value code.
  bool zero_is_common = false;
  /// True if undetected cloud can only lower a retrieval, as for temperature.
  bool cloud_lowers_values = false;
};

/// The lowercase words of a name. Digits and punctuation separate them, except in `o2`.
std::vector<std::string> split_words(std::string_view text);

/// The standard name decides first, then the name, the long name, the units and the file name.
Quantity find_quantity(const QuantityNames& names);

}  // namespace halocline
