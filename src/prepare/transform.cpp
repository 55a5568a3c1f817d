#include "prepare/transform.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/vectors.h"

namespace halocline {
namespace {

const std::vector<std::string>& transform_names() {
  static const std::vector<std::string> names = {"none", "log10", "log1p"};
  return names;
}

}  // namespace

std::string_view transform_name(Transform transform) { return transform_names()[std::to_underlying(transform)]; }

Transform parse_transform(std::string_view name) {
  const auto found = std::ranges::find(transform_names(), name);
  if (found == transform_names().end())
    fail("there is no transform '{}'; {}", name, suggestion(name, transform_names()));
  return static_cast<Transform>(found - transform_names().begin());
}

Transform choose_transform(std::string_view choice, const io::RasterHeader& header) {
  if (choice != "auto") return parse_transform(choice);
  if (header.find_quantity().distribution != Distribution::log_normal) return Transform::none;
  log_info("'{}' is a log-normal quantity, so it is taken in log10; --transform changes that", header.name);
  return Transform::log10;
}

double get_log_base(Transform transform) {
  return transform == Transform::log10 ? std::numbers::ln10 : (transform == Transform::log1p ? 1 : 0);
}

float forward(Transform transform, double value) {
  // The squares of larger values would overflow a float.
  constexpr double kLargest = 1e15;
  if (transform == Transform::log10) return static_cast<float>(std::log(value) * std::numbers::log10e);
  if (transform == Transform::log1p) return static_cast<float>(std::log1p(value));
  return std::abs(value) < kLargest ? static_cast<float>(value) : kMissing;
}

void invert(Transform transform, std::span<float> values) {
  if (transform == Transform::log1p) {
    for (float& value : values) value = std::expm1(std::min(value, 80.0F));
  } else if (transform == Transform::log10) {
    // The series of 2^x, in doubles, gives a float's precision and vectorises, which the library's call does not.
    for_lanes(std::ssize(values), [value = values.data()](Index i) {
      const double exponent = std::clamp<double>(value[i], -37, 37) * (std::numbers::ln10 / std::numbers::ln2);
      const auto whole = static_cast<std::int32_t>(exponent + 127.5);
      const double rest = (exponent - (whole - 127)) * std::numbers::ln2;
      double power = 1;
#pragma GCC unroll 8
      for (int term = 8; term > 0; --term) power = 1 + (power * rest * (1.0 / term));
      value[i] = static_cast<float>(power) * std::bit_cast<float>(whole << 23);
    });
  }
}

Observations transformed(const io::Cube& cube, Transform transform, double zero_value) {
  std::vector<SpillableArray<Observation>> scenes(cube.samples.size());
  const auto repeats = [&](Index date) { return date > 0 && cube.samples[date].is(cube.samples[date - 1]); };
  parallel_for(std::ssize(scenes), [&](Index date) {
    if (repeats(date)) return;
    Scene scene;
    scene.reserve(cube.samples[date].size());
    for (const auto [pixel, value] : cube.samples[date].load()) {
      const float working = forward(transform, value == 0 ? zero_value : value);
      if (std::isfinite(working)) scene.push_back({static_cast<std::int32_t>(pixel), working});
    }
    scenes[date] = {cube.domain->resources.storage(), std::move(scene)};
  });
  for (Index date = 0; date < std::ssize(scenes); ++date) {
    if (repeats(date)) scenes[date] = scenes[date - 1];
  }
  return {cube.domain, std::move(scenes)};
}

}  // namespace halocline
