#include "io/quality/missing_codes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace halocline::io {
namespace {

constexpr std::array<double, 8> kConventionalCodes = {-999, -9999, -99999, -32767, -32768, 9999, 32767, 65535};
/// A point mass has this fraction of the sample, and this multiple of the count of the values next to it.
constexpr double kMinMassFraction = 0.002;
constexpr Index kMinMassCount = 8;
constexpr Index kMinProminence = 5;
/// A value that is rare in the record is a code if this many cells of one date hold it.
constexpr Index kMinExtremeCount = 16;
/// Data with fewer distinct values are categories, and have no distribution to lie outside of.
constexpr Index kMinDistinctValues = 12;
constexpr Index kMinBoundaryPairs = 8;
/// A step between adjacent pixels of this many typical steps is a discontinuity.
constexpr double kDiscontinuity = 10;
/// No limit lies within the distribution, so there less will do.
constexpr double kInteriorDiscontinuity = 2.5;

std::vector<ValueCount> encode_runs(std::span<const SampledValue> cells) {
  std::vector<ValueCount> runs;
  for (const SampledValue& cell : cells) {
    if (runs.empty() || runs.back().value != cell.value) runs.push_back({cell.value, 0});
    ++runs.back().count;
  }
  return runs;
}

bool is_point_mass(std::span<const ValueCount> runs, Index index, Index sample_size) {
  const Index count = runs[index].count;
  if (count < kMinMassCount || static_cast<double>(count) < kMinMassFraction * static_cast<double>(sample_size))
    return false;
  std::vector<Index> nearby;
  for (Index other = std::max<Index>(0, index - 10); other < std::min(std::ssize(runs), index + 11); ++other)
    nearby.push_back(runs[other].count);
  std::ranges::sort(nearby);
  return count >= kMinProminence * nearby[(nearby.size() - 1) / 2];
}

double compute_median(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + (std::ssize(values) / 2));
  return values[values.size() / 2];
}

/// The sample without its point masses.
struct Bulk {
  std::vector<double> values;
  /// The median of the non-zero differences between adjacent pixels; 0 if there is none.
  double typical_step = 0;

  Bulk(std::span<const SampledValue> cells, std::span<const double> point_masses) {
    std::vector<float> rounded_masses;
    for (const double mass : point_masses) rounded_masses.push_back(static_cast<float>(std::clamp(mass, -3e38, 3e38)));
    std::vector<double> steps;
    for (const SampledValue& cell : cells) {
      if (std::ranges::binary_search(point_masses, cell.value)) continue;
      values.push_back(cell.value);
      const double step = std::abs(cell.value - cell.neighbour);
      if (step > 1e-6 * std::abs(cell.value) && !std::ranges::binary_search(rounded_masses, cell.neighbour))
        steps.push_back(step);
    }
    if (!steps.empty()) typical_step = compute_median(std::move(steps));
  }

  [[nodiscard]] double get_range() const { return get_quantile(values, 0.99) - get_quantile(values, 0.01); }
  [[nodiscard]] double get_fraction_below(double value) const {
    return static_cast<double>(std::ranges::lower_bound(values, value) - values.begin()) /
           static_cast<double>(values.size());
  }
  /// True if next to no other value lies within `radius` of a point mass that has `count` cells.
  [[nodiscard]] bool is_empty_around(double value, double radius, Index count) const {
    const auto count_between = [&](double low, double high) {
      return std::ranges::upper_bound(values, high) - std::ranges::lower_bound(values, low);
    };
    return 200 * (count_between(value - radius, value + radius) - count_between(value, value)) <=
           std::min(count, std::ssize(values) / 10);
  }
  /// For zero, a range of decades counts as a gap too.
  [[nodiscard]] bool is_detached(double value, Index count) const {
    if (value == 0 && get_quantile(values, 0.005) > 0.02 * std::abs(get_quantile(values, 0.5))) return true;
    return is_empty_around(value, 0.1 * get_range(), count);
  }
};

/// The values of the pixels that are adjacent to a pixel with `value`, and differ from it.
std::vector<double> collect_boundary_values(std::span<const SampledValue> cells, double value) {
  const auto rounded = static_cast<float>(std::clamp(value, -3e38, 3e38));
  std::vector<double> boundary;
  for (const SampledValue& cell : cells) {
    if (cell.value == value && !std::isnan(cell.neighbour) && cell.neighbour != rounded)
      boundary.push_back(cell.neighbour);
    if (cell.value != value && cell.neighbour == rounded) boundary.push_back(cell.value);
  }
  return boundary;
}

enum class Verdict : std::uint8_t { measurement, code, ambiguous };

/// In kelvin or degrees Celsius: sea water freezes at about -1.8 C, and fresh water at 0 C, which is 273.15 K.
bool is_freezing_point(double value) { return (value > -2.05 && value < -1.5) || (value > 271.1 && value < 273.3); }

Verdict classify_point_mass(const ValueSample& sample, const Bulk& bulk, const Quantity& quantity,
                            const ValueCount& mass) {
  const auto [value, count] = mass;
  const double rank = bulk.get_fraction_below(value);
  const bool temperature = quantity.cloud_lowers_values;
  if (temperature && is_freezing_point(value)) return Verdict::measurement;
  const bool distant = bulk.is_empty_around(value, bulk.get_range(), count);
  if (value == 0 && quantity.zero_is_common)
    return distant && quantity.maximum == kUnbounded ? Verdict::ambiguous : Verdict::measurement;
  // Below water of a few degrees, 0 C may be a frozen lake.
  const bool may_be_ice = temperature && value == 0 && rank < 0.01 && get_quantile(bulk.values, 0.01) < 6;
  if (distant) return may_be_ice ? Verdict::ambiguous : Verdict::code;
  if (value <= -std::min(1.0, 3 * bulk.typical_step) && value < 0 && get_quantile(bulk.values, 0.001) >= 0)
    return Verdict::code;

  const bool detached = bulk.is_detached(value, count);
  if (!detached && value != 0) return Verdict::measurement;
  const bool known = quantity.distribution != Distribution::unknown;
  const bool interior = rank > 0.01 && rank < 0.99;
  // The zeros at the end of a dense distribution, as of rain, may well have sharp edges.
  if (!detached && !known && !interior) return Verdict::measurement;

  std::vector<double> boundary = collect_boundary_values(sample.cells, value);
  bool suspicious = detached;
  if (std::ssize(boundary) >= kMinBoundaryPairs) {
    const bool adjacent_are_typical = std::abs(bulk.get_fraction_below(compute_median(boundary)) - rank) > 0.35;
    for (double& adjacent : boundary) adjacent = std::abs(adjacent - value);
    const double limit = (interior ? kInteriorDiscontinuity : kDiscontinuity) * bulk.typical_step;
    suspicious = compute_median(boundary) > limit || (detached && adjacent_are_typical);
  }
  if (!suspicious) return Verdict::measurement;
  return may_be_ice || (detached && !known) ? Verdict::ambiguous : Verdict::code;
}

}  // namespace

MissingCodes find_missing_codes(const ValueSample& sample, const Quantity& quantity, CodeScreening screening) {
  const std::vector<ValueCount> runs = encode_runs(sample.cells);
  const Index sample_size = std::ssize(sample.cells);
  MissingCodes codes;
  std::vector<ValueCount> masses;
  std::vector<double> mass_values;
  for (Index index = 0; index < std::ssize(runs); ++index) {
    const auto [value, count] = runs[index];
    if (is_point_mass(runs, index, sample_size) ||
        (100 * count > sample_size && std::ranges::contains(kConventionalCodes, value))) {
      masses.push_back(runs[index]);
      mass_values.push_back(value);
    }
  }
  std::vector<double> rare_candidates;
  for (const auto [value, count] : sample.extremes) {
    const bool conventional = std::ranges::contains(kConventionalCodes, value) || std::abs(value) > 1e19;
    const bool candidate = count >= kMinExtremeCount || (conventional && screening == CodeScreening::all);
    if (candidate && !std::ranges::binary_search(mass_values, value)) rare_candidates.push_back(value);
  }
  if (masses.empty() && rare_candidates.empty()) return codes;
  const Bulk bulk(sample.cells, mass_values);
  if (bulk.values.empty()) return codes;

  if (std::ssize(runs) - std::ssize(masses) < kMinDistinctValues || bulk.get_range() == 0) {
    const double magnitude = std::max({1.0, std::abs(bulk.values.front()), std::abs(bulk.values.back())});
    std::ranges::copy_if(mass_values, std::back_inserter(codes.certain),
                         [&](double value) { return std::abs(value) >= 99 && std::abs(value) > 3 * magnitude; });
    return codes;
  }
  for (const ValueCount& mass : masses) {
    const Verdict verdict = classify_point_mass(sample, bulk, quantity, mass);
    if (verdict != Verdict::measurement)
      (verdict == Verdict::code ? codes.certain : codes.ambiguous).push_back(mass.value);
  }
  for (const double value : rare_candidates) {
    if ((value == 0 && quantity.zero_is_common) || (quantity.cloud_lowers_values && is_freezing_point(value))) continue;
    // A bloom of a log-normal quantity can lie several ranges above the bulk.
    const double margin = (value > get_quantile(bulk.values, 0.5) ? 10 : 1) * bulk.get_range();
    const bool impossible =
        value <= 0 && quantity.distribution == Distribution::log_normal && bulk.is_detached(value, 0);
    if (impossible || bulk.is_empty_around(value, margin, 0)) codes.certain.push_back(value);
  }
  return codes;
}

}  // namespace halocline::io
