#include "io/netcdf/packing.h"

#include <netcdf.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/text.h"
#include "core/vectors.h"

namespace halocline::io {
namespace {

using enum NumberType;

NumberType unsigned_twin(NumberType type) {
  static const std::map<NumberType, NumberType> twins = {
      {int8, uint8}, {int16, uint16}, {int32, uint32}, {int64, uint64}};
  return twins.contains(type) ? twins.at(type) : type;
}

/// What unwritten cells hold. Bytes use their whole range, so they have none.
std::vector<double> default_fill(NumberType type) {
  static const std::map<NumberType, double> fills = {
      {int16, NC_FILL_SHORT},   {int32, NC_FILL_INT},     {int64, static_cast<double>(NC_FILL_INT64)},
      {uint16, NC_FILL_USHORT}, {uint32, NC_FILL_UINT},   {uint64, static_cast<double>(NC_FILL_UINT64)},
      {float32, NC_FILL_FLOAT}, {float64, NC_FILL_DOUBLE}};
  return fills.contains(type) ? std::vector{fills.at(type)} : std::vector<double>();
}

/// Some writers give numbers as text.
std::vector<double> numbers_in(const Attributes& attributes, std::string_view name) {
  std::vector<double> numbers(attributes.numbers(name).begin(), attributes.numbers(name).end());
  for (const std::string& word : split(attributes.text(name), " ,")) {
    if (const auto number = parse_number(word)) numbers.push_back(*number);
  }
  return numbers;
}

struct DeclaredRange {
  ValidRange range;
  bool floating = false;
};

DeclaredRange declared_range(const Attributes& attributes) {
  DeclaredRange declared;
  for (const std::string_view name : {"valid_range", "valid_min", "valid_max"}) {
    const std::vector<double> limits = numbers_in(attributes, name);
    if (limits.size() != (name == "valid_range" ? 2 : 1) || std::isnan(limits.front() + limits.back())) continue;
    if (name != "valid_max") declared.range.lowest = std::max(limits.front(), ValidRange().lowest);
    if (name != "valid_min") declared.range.highest = std::min(limits.back(), ValidRange().highest);
    declared.floating = is_floating(attributes.find(name)->type);
  }
  return declared;
}

bool is_set(double limit) { return std::abs(limit) < std::numeric_limits<double>::max(); }

/// The stored numbers whose unpacked values lie in a range, forgiving the rounding of its limits.
ValidRange stored_range_for(const Packing& packing, const ValidRange& unpacked) {
  const auto stored = [&](double limit) {
    return is_set(limit) ? (limit - packing.offset) / packing.scale : limit * std::copysign(1, packing.scale);
  };
  const auto [lowest, highest] = std::minmax({stored(unpacked.lowest), stored(unpacked.highest)});
  if (!is_floating(packing.stored_type)) return {std::ceil(lowest - 0.05), std::floor(highest + 0.05)};
  const auto rounded = [&](double limit) -> double {
    const bool fits = packing.stored_type == float32 && std::abs(limit) <= std::numeric_limits<float>::max();
    return fits ? static_cast<float>(limit) : limit;
  };
  return {rounded(lowest), rounded(highest)};
}

ValidRange decoded_range(Packing packing) {
  const auto [lowest, highest] = std::exchange(packing.stored_range, {});
  packing.missing.clear();
  std::array limits = {lowest, highest};
  packing.decode(limits);
  ValidRange range;
  if (is_set(lowest) && std::isfinite(limits[0])) (packing.scale > 0 ? range.lowest : range.highest) = limits[0];
  if (is_set(highest) && std::isfinite(limits[1])) (packing.scale > 0 ? range.highest : range.lowest) = limits[1];
  return range;
}

}  // namespace

Packing Packing::of(NumberType type, const Attributes& attributes) {
  Packing packing;
  for (const double scale : numbers_in(attributes, "scale_factor")) packing.scale = scale;
  for (const double offset : numbers_in(attributes, "add_offset")) packing.offset = offset;
  const bool packed = packing.scale != 1 || packing.offset != 0;
  const Attribute* scaling = attributes.find(attributes.has("scale_factor") ? "scale_factor" : "add_offset");
  packing.double_precision =
      type == float64 || (!is_floating(type) && get_size(type) > 2) || (packed && scaling->type != float32);

  const auto [range, floating_range] = declared_range(attributes);
  const double span = std::ldexp(1.0, static_cast<int>(8 * get_size(type)));
  // A range of floats on packed integers breaks the conventions, and means unpacked values.
  const bool unpacked_range = packed && floating_range && !is_floating(type);
  const bool beyond_signed = !unpacked_range && is_set(range.highest) && range.lowest >= 0 &&
                             range.highest >= span / 2 && range.highest < span;
  const bool as_unsigned = lowercase(attributes.text("_Unsigned")) == "true" || beyond_signed;
  packing.stored_type = as_unsigned ? unsigned_twin(type) : type;
  const auto as_stored = [&](double number) -> double {
    if (!is_set(number)) return number;
    if (type == float32)
      return std::abs(number) <= std::numeric_limits<float>::max() ? static_cast<float>(number) : number;
    return packing.stored_type != type && number < 0 ? number + span : number;
  };

  packing.missing = attributes.has("_FillValue") ? numbers_in(attributes, "_FillValue") : default_fill(type);
  for (const double code : numbers_in(attributes, "missing_value")) packing.missing.push_back(code);
  std::ranges::transform(packing.missing, packing.missing.begin(), as_stored);

  if (unpacked_range) {
    packing.stored_range = stored_range_for(packing, range);
  } else {
    packing.stored_range = {as_stored(range.lowest), as_stored(range.highest)};
  }
  packing.logarithmic = attributes.text("units").starts_with("lg(re ");
  packing.range = decoded_range(packing);
  return packing;
}

void Packing::limit_to(const ValidRange& values) {
  const auto unpacked = [&](double limit) { return logarithmic ? std::log10(std::max(limit, 1e-300)) : limit; };
  stored_range = stored_range_for(*this, {unpacked(values.lowest), unpacked(values.highest)});
  range = decoded_range(*this);
}

void Packing::decode(std::span<double> values) const {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  for_lanes(std::ssize(values),
            [value = values.data(), lowest = stored_range.lowest, highest = stored_range.highest](Index i) {
              value[i] = (value[i] >= lowest) & (value[i] <= highest) ? value[i] : kNan;
            });
  for (const double code : missing)
    for_lanes(std::ssize(values),
              [value = values.data(), code](Index i) { value[i] = value[i] == code ? kNan : value[i]; });
  if (scale == 1 && offset == 0 && !logarithmic) return;
  const auto unpack = [&]<class T>(T factor, T shift) {
    for (double& value : values) value = (static_cast<T>(value) * factor) + shift;
    if (!logarithmic) return;
    for (double& value : values) value = static_cast<T>(std::pow(10, value));
  };
  if (double_precision) {
    unpack(scale, offset);
  } else {
    unpack(static_cast<float>(scale), static_cast<float>(offset));
  }
}

Attributes without_packing(Attributes attributes) {
  for (const char* name :
       {"scale_factor", "add_offset", "missing_value", "valid_range", "valid_min", "valid_max", "actual_range"}) {
    attributes.erase(name);
  }
  // Names with a leading underscore belong to the library.
  Attributes kept;
  for (const Attribute& attribute : attributes.all()) {
    if (!attribute.name.starts_with('_')) kept.set(attribute);
  }
  return kept;
}

}  // namespace halocline::io
