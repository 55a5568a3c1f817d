#include "prepare/value_space.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/quantities.h"

namespace halocline {
namespace {

/// Fewer values say nothing about the shape of a distribution.
constexpr Index kMinShapeSamples = 100;
/// Noise may put these fractions of the values below zero, or beyond another limit. More means that the names are
/// wrong.
constexpr double kMaxNegativeFraction = 0.1;
constexpr double kMaxOutsideFraction = 0.01;
constexpr double kMaxScaleChange = 30;
constexpr double kMinCensoredFraction = 0.02;

/// A view of ascending values.
struct EmpiricalDistribution {
  std::span<const double> values;

  [[nodiscard]] double get_quantile(double fraction) const { return io::get_quantile(values, fraction); }
  [[nodiscard]] double get_fraction(Index count) const {
    return static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(1, values.size()));
  }
  [[nodiscard]] double get_fraction_below(double value) const {
    return get_fraction(std::ranges::lower_bound(values, value) - values.begin());
  }
  [[nodiscard]] double get_fraction_above(double value) const {
    return get_fraction(values.end() - std::ranges::upper_bound(values, value));
  }
  [[nodiscard]] bool is_right_skewed() const {
    if (std::ssize(values) < kMinShapeSamples) return false;
    const double median = get_quantile(0.5);
    return get_quantile(0.98) - median > 4 * (median - get_quantile(0.02));
  }
  /// Positive, over more than a decade, and right-skewed. A few distinct values are categories.
  [[nodiscard]] bool is_log_normal() const {
    return is_right_skewed() && get_quantile(0.002) > 0 && get_quantile(0.98) > 10 * get_quantile(0.02);
  }
  /// The point mass at the low end, or NaN. A few gross errors may lie below it.
  [[nodiscard]] double find_detection_limit() const {
    if (std::ssize(values) < kMinShapeSamples) return NAN;
    const double limit = get_quantile(0.002);
    const auto mass = std::ranges::equal_range(values, limit);
    // In quantised data the next values are as common.
    auto next = mass.end();
    Index distinct = 0;
    for (; distinct < 10 && next != values.end(); ++distinct) next = std::upper_bound(next, values.end(), *next);
    const bool censored = distinct == 10 && get_fraction(std::ssize(mass)) >= kMinCensoredFraction &&
                          std::ssize(mass) > next - mass.end();
    return censored ? limit : NAN;
  }
};

struct TransformChoice {
  Transform transform;
  std::string reason;
};

TransformChoice choose_automatically(const Quantity& quantity, const EmpiricalDistribution& data) {
  const std::string label(quantity.label);
  if (quantity.distribution == Distribution::log_normal) {
    const double negative_fraction = data.get_fraction_below(0);
    // Retrieval noise gives small negative values under a long positive tail.
    const bool noise = negative_fraction < kMaxNegativeFraction && (negative_fraction < 0.02 || data.is_right_skewed());
    if (noise || (std::ssize(data.values) < kMinShapeSamples && negative_fraction < 0.5))
      return {Transform::log10, label + " is log-normal"};
    return {Transform::none, std::format("it is named as {}, but {:.0f}% of it is negative, as in a logarithm", label,
                                         100 * negative_fraction)};
  }
  if (quantity.distribution != Distribution::unknown) return {Transform::none, "it is " + label};
  if (data.is_log_normal()) return {Transform::log10, "its values are positive and skewed"};
  return {Transform::none, "its values are not log-normal"};
}

io::ValidRange find_physical_range(const Quantity& quantity, const EmpiricalDistribution& data, Transform transform) {
  io::ValidRange range;
  const bool logarithms = quantity.distribution == Distribution::log_normal && transform == Transform::none &&
                          choose_automatically(quantity, data).transform == Transform::none;
  // A range that the median lies outside of is in other units.
  const bool other_units = data.get_fraction_below(quantity.minimum) + data.get_fraction_above(quantity.maximum) > 0.5;
  if (!logarithms && !other_units) {
    if (data.get_fraction_below(quantity.minimum) <=
        (quantity.minimum == 0 ? kMaxNegativeFraction : kMaxOutsideFraction))
      range.lowest = quantity.minimum;
    if (data.get_fraction_above(quantity.maximum) <= kMaxOutsideFraction) range.highest = quantity.maximum;
  }
  if (quantity.label.empty() && data.is_right_skewed() && data.get_quantile(0.002) >= 0) range.lowest = 0;
  if (const double limit = data.find_detection_limit(); !std::isnan(limit)) range.lowest = limit;
  return range;
}

/// A model must not be applied to values in other units, which its range would then clamp.
void require_trained_scale(const ValueSpace& space, const Archive& record, const io::RasterHeader& header,
                           const EmpiricalDistribution& data) {
  if (data.values.empty()) return;
  const double median = data.get_quantile(0.5);
  const auto [lowest, highest] = space.physical_range;
  bool consistent = median >= std::min(lowest, 0.9 * lowest) && median <= highest;
  if (space.transform == Transform::log10) {
    const std::vector<double> trained = record.get<double>("central_range");
    Archive::require(trained.size() == 2, "central_range");
    consistent = data.get_fraction_below(0) < 3 * kMaxNegativeFraction && median >= trained[0] / kMaxScaleChange &&
                 median <= trained[1] * kMaxScaleChange;
  }
  if (consistent) return;
  fail(
      "the median of '{}' in {} is {:.4g}, far from the values that the model was trained on; convert it to the "
      "model's scale, or train a new model",
      header.name, header.file, median);
}

void log_choice(const ValueSpace& space, const io::RasterHeader& header, std::string_view reason) {
  const auto [lowest, highest] = space.get_estimate_range(header);
  const std::string from = lowest > -kUnbounded ? std::format("at least {:g}", lowest) : "";
  const std::string to = highest < kUnbounded ? std::format("at most {:g}", highest) : "";
  const std::string limits = from + (from.empty() || to.empty() ? "" : " and ") + to;
  log_info("'{}' has the transform {}: {}; estimates are {}", header.name, transform_name(space.transform), reason,
           limits.empty() ? "unbounded" : limits);
}

}  // namespace

ValueSpace ValueSpace::choose(std::string_view transform_choice, const io::RasterHeader& header,
                              const io::ValueSample& sample) {
  const std::vector<double> values = sample.get_values();
  const Quantity quantity = header.find_quantity();
  const auto [transform, reason] = transform_choice == "auto"
                                       ? choose_automatically(quantity, {values})
                                       : TransformChoice{parse_transform(transform_choice), "set by --transform"};
  const ValueSpace space{transform, find_physical_range(quantity, {values}, transform)};
  log_choice(space, header, transform_choice == "auto" ? reason + " (--transform overrides this)" : reason);
  return space;
}

ValueSpace ValueSpace::load(const Archive& record, const io::RasterHeader& header, const io::ValueSample& sample) {
  ValueSpace space{.transform = parse_transform(record.text("transform"))};
  if (record.has("physical_range")) {
    const std::vector<double> range = record.get<double>("physical_range");
    Archive::require(range.size() == 2 && range[0] <= range[1], "physical_range");
    space.physical_range = {range[0], range[1]};
    require_trained_scale(space, record, header, {sample.get_values()});
  } else {
    space.physical_range = find_physical_range(header.find_quantity(), {sample.get_values()}, space.transform);
  }
  log_choice(space, header, "set by the model");
  return space;
}

void ValueSpace::save(Archive& record, const io::ValueSample& sample) const {
  std::vector<double> values = sample.get_values();
  if (values.empty()) values.push_back(0);
  record.put("central_range", std::array{io::get_quantile(values, 0.01), io::get_quantile(values, 0.99)});
  record.put_text("transform", transform_name(transform));
  record.put("physical_range", std::array{physical_range.lowest, physical_range.highest});
}

io::ValidRange ValueSpace::get_estimate_range(const io::RasterHeader& header) const {
  const auto [lowest, highest] = header.packing.range;
  const auto clamp = [&](double limit) { return std::min(std::max(limit, lowest), highest); };
  return {clamp(physical_range.lowest), clamp(physical_range.highest)};
}

}  // namespace halocline
