#include "prepare/sensor_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "mpi/exact_sum.h"

namespace halocline {
namespace {

constexpr Index kMinShared = 30;

}  // namespace

std::optional<SensorFit> SensorFit::of(const Observations& sensor, const Observations& reference) {
  // Sums about the overall means lose nothing to cancellation.
  const auto x_origin = static_cast<float>(sensor.mean());
  const auto y_origin = static_cast<float>(reference.mean());
  std::array<mpi::ExactSum, 6> sums;
  const auto add = [&](float x, float y) {
    x -= x_origin;
    y -= y_origin;
    const std::array terms = {1.0F, x, y, x * x, x * y, y * y};
    for (std::size_t i = 0; i < terms.size(); ++i) sums.at(i).add(terms.at(i));
  };
  for (Index date = 0; date < sensor.dates(); ++date) for_each_shared_cell(sensor, reference, date, add);
  mpi::ExactSum::reduce(sensor.domain().world, sums);
  const double count = sums[0].value();
  if (count < kMinShared) return std::nullopt;
  const auto mean = [&](std::size_t term) { return sums.at(term).value() / count; };
  const double x_variance = mean(3) - (mean(1) * mean(1));
  const double covariance = mean(4) - (mean(1) * mean(2));
  const double y_variance = mean(5) - (mean(2) * mean(2));
  const double slope = x_variance > 1e-6 * mean(3) ? covariance / x_variance : 1;
  return SensorFit{.offset = y_origin + mean(2) - (slope * (x_origin + mean(1))),
                   .slope = slope,
                   .cells = static_cast<Index>(count),
                   .rmse = std::sqrt(std::max(0.0, y_variance - (slope * covariance)))};
}

}  // namespace halocline
