#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/table.h"

namespace halocline {

/// Inputs that come from a row's or a cell's place and time, and not from a column or a raster of that name.
constexpr std::string_view kLatitude = "lat";
constexpr std::string_view kLongitude = "lon";
constexpr std::string_view kDayOfYear = "day_of_year";
constexpr std::string_view kDayNumber = "days_since_1970";

bool is_place_or_time(std::string_view name);

/// What a regressor sees, as a function of some inputs.
struct Feature {
  enum class Kind : std::uint8_t {
    plain,
    /// (a - b) / (a + b).
    normalised_difference,
    /// log10 of the brightest of the first inputs over the last.
    band_ratio,
  };

  [[nodiscard]] std::string name(std::span<const std::string> input_names) const;
  bool operator==(const Feature&) const = default;

  Kind kind = Kind::plain;
  std::vector<Index> inputs;
};

/// `features` has a column for each of `requested`. What cannot be computed is missing.
void compute_features(std::span<const Feature> requested, const Table& inputs, Table& features);
Table get_features(std::span<const Feature> requested, const Table& inputs);

/// A name such as `chl_lag14`, in its parts.
struct LaggedName {
  static LaggedName parse(std::string_view name);

  std::string stem;
  std::optional<Index> lag;
};

/// A name such as `Rrs_443` or `rhow665nm`, in its parts.
struct BandName {
  /// Empty unless it ends in a wavelength.
  static std::optional<BandName> parse(std::string_view name);

  std::string kind;
  double wavelength = 0;
};

}  // namespace halocline
