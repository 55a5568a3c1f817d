#pragma once

#include <cstdint>
#include <string_view>

namespace halocline::io {

/// Where each value of a filled cube came from. These numbers are stored in users' files.
enum class Flag : std::int8_t { land, ice, observed, other_sensor, filled, extrapolated, outlier, unfilled };

constexpr std::string_view kFlagMeanings = "land ice observed other_sensor filled extrapolated outlier unfilled";

/// The flags of every release start with these.
constexpr std::string_view kFirstFlagMeanings = kFlagMeanings.substr(0, kFlagMeanings.find(" outlier"));

/// True for a value that no sensor's observation of the cell lies behind.
constexpr bool is_filled(Flag flag) { return flag >= Flag::filled && flag != Flag::unfilled; }

}  // namespace halocline::io
