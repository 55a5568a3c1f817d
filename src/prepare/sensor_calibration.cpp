#include "prepare/sensor_calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numbers>
#include <span>
#include <utility>

#include "core/parallel.h"
#include "core/stored_numbers.h"
#include "decomposition/linalg/cholesky.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

constexpr Index kSeasonKnots = 24;
/// One standard deviation apart, around the mean.
constexpr Index kValueKnots = 6;
constexpr Index kKnotCount = kSeasonKnots * kValueKnots;
/// Differences on one date are correlated, so a date with this many shared cells has half the weight of a clear one.
constexpr double kHalfWeightCells = 2000;
/// Penalties on the first differences along each axis and on the size, in the weight of one clear date.
constexpr double kSeasonPenalty = 0.3;
constexpr double kValuePenalty = 0.02;
constexpr double kRidge = 0.001;
/// Fixed-point sums do not depend on the tiling.
constexpr double kFixedPoint = 1 << 20;

/// The two knots that a position lies between, with their weights.
using Interpolation = std::array<std::pair<Index, double>, 2>;

Interpolation locate_season(const TimeAxis& time, Index date) {
  const double position = time.season(date) * kSeasonKnots / (2 * std::numbers::pi);
  const auto knot = static_cast<Index>(position);
  const double fraction = position - static_cast<double>(knot);
  return {{{knot % kSeasonKnots, 1 - fraction}, {(knot + 1) % kSeasonKnots, fraction}}};
}

Interpolation locate_value(const SensorCalibration& calibration, double value) {
  const double position = (value - calibration.first_knot) / calibration.knot_spacing;
  const double clamped = position > 0 ? std::min<double>(position, kValueKnots - 1) : 0;
  const Index knot = std::min(static_cast<Index>(clamped), kValueKnots - 2);
  const double fraction = clamped - static_cast<double>(knot);
  return {{{knot, 1 - fraction}, {knot + 1, fraction}}};
}

/// One date's normal equations in the value knots: a row for each, with the right-hand side last. Then the cell count.
constexpr Index kRowLength = kValueKnots + 1;
constexpr Index kDateSums = (kValueKnots * kRowLength) + 1;

/// Residuals are in units of the line's RMSE, and winsorised at 4. Collective.
std::vector<Index> sum_by_date(const SensorCalibration& calibration, const Observations& sensor,
                               const Observations& reference) {
  std::vector<Index> sums(sensor.dates() * kDateSums);
  const SensorFit& line = calibration.line;
  parallel_for(sensor.dates(), [&](Index date) {
    const std::span<Index> own = std::span(sums).subspan(date * kDateSums, kDateSums);
    for_each_shared_cell(sensor, reference, date, [&](float x, float y) {
      const double fitted = line.offset + (line.slope * x);
      const double residual = std::clamp((y - fitted) / line.rmse, -4.0, 4.0);
      const Interpolation knots = locate_value(calibration, fitted);
      for (const auto& [row, weight] : knots) {
        for (const auto& [column, other] : knots)
          own[(row * kRowLength) + column] += static_cast<Index>(kFixedPoint * weight * other);
        own[(row * kRowLength) + kValueKnots] += static_cast<Index>(kFixedPoint * weight * residual);
      }
      ++own.back();
    });
  });
  sensor.domain().world.reduce(sums, mpi::Reduction::sum);
  return sums;
}

std::vector<double> make_penalty_matrix() {
  std::vector<double> matrix(kKnotCount * kKnotCount);
  const auto penalise_difference = [&](Index a, Index b, double weight) {
    matrix[(a * kKnotCount) + a] += weight;
    matrix[(b * kKnotCount) + b] += weight;
    matrix[(a * kKnotCount) + b] -= weight;
    matrix[(b * kKnotCount) + a] -= weight;
  };
  for (Index knot = 0; knot < kKnotCount; ++knot) {
    matrix[(knot * kKnotCount) + knot] += kRidge;
    penalise_difference(knot, (knot + kValueKnots) % kKnotCount, kSeasonPenalty);
    if ((knot + 1) % kValueKnots != 0) penalise_difference(knot, knot + 1, kValuePenalty);
  }
  return matrix;
}

std::vector<double> solve_spline(const TimeAxis& time, std::span<const Index> sums) {
  std::vector<double> matrix = make_penalty_matrix();
  std::vector<double> right_side(kKnotCount);
  for (Index date = 0; date < time.size(); ++date) {
    const std::span<const Index> own = sums.subspan(date * kDateSums, kDateSums);
    const double scale = 1 / (kFixedPoint * (static_cast<double>(own.back()) + kHalfWeightCells));
    const Interpolation seasons = locate_season(time, date);
    for (const auto& [season, weight] : seasons) {
      for (Index value = 0; value < kValueKnots; ++value) {
        const Index row = (season * kValueKnots) + value;
        right_side[row] += scale * weight * static_cast<double>(own[(value * kRowLength) + kValueKnots]);
        for (const auto& [other_season, other_weight] : seasons) {
          for (Index other = 0; other < kValueKnots; ++other) {
            matrix[(row * kKnotCount) + (other_season * kValueKnots) + other] +=
                scale * weight * other_weight * static_cast<double>(own[(value * kRowLength) + other]);
          }
        }
      }
    }
  }
  return solve_positive_definite(matrix, right_side);
}

/// Collective.
double compute_deviation(const Observations& observations, double mean) {
  mpi::ExactSum squares;
  for (Index date = 0; date < observations.dates(); ++date) {
    for (const Observation& cell : observations.scene(date))
      squares.add(static_cast<float>(std::pow(cell.value - mean, 2)));
  }
  return std::sqrt(squares.total(observations.domain().world) / static_cast<double>(observations.count()));
}

}  // namespace

std::optional<SensorCalibration> SensorCalibration::fit(const Observations& sensor, const Observations& reference) {
  const std::optional<SensorFit> line = SensorFit::of(sensor, reference);
  if (!line) return std::nullopt;
  SensorCalibration calibration{.line = *line};
  const double mean = reference.mean();
  const double deviation = compute_deviation(reference, mean);
  if (line->rmse == 0 || deviation == 0) return calibration;
  calibration.first_knot = mean - (deviation * (kValueKnots - 1) / 2);
  calibration.knot_spacing = deviation;
  calibration.corrections = solve_spline(sensor.domain().time, sum_by_date(calibration, sensor, reference));
  for (double& correction : calibration.corrections) correction *= line->rmse;
  return calibration;
}

SensorCalibration SensorCalibration::load(const Archive& archive, const std::string& name) {
  const std::vector<double> line = archive.get<double>(name);
  Archive::require(line.size() == 4, name);
  SensorCalibration calibration{.line = {line[0], line[1], stored_index(line[2], name), line[3]}};
  if (!archive.has(name + "_spline")) return calibration;
  const std::vector<double> spline = archive.get<double>(name + "_spline");
  Archive::require(spline.size() == 2 + kKnotCount, name + "_spline");
  calibration.first_knot = spline[0];
  calibration.knot_spacing = spline[1];
  calibration.corrections.assign(spline.begin() + 2, spline.end());
  return calibration;
}

void SensorCalibration::save(Archive& archive, const std::string& name) const {
  archive.put(name, std::array{line.offset, line.slope, static_cast<double>(line.cells), line.rmse});
  if (corrections.empty()) return;
  std::vector<double> spline = corrections;
  spline.insert(spline.begin(), {first_knot, knot_spacing});
  archive.put(name + "_spline", spline);
}

Observations SensorCalibration::apply(const Observations& sensor) const {
  std::vector<SpillableArray<Observation>> scenes(sensor.dates());
  parallel_for(sensor.dates(), [&](Index date) {
    std::array<double, kValueKnots> by_value{};
    for (const auto& [season, weight] : locate_season(sensor.domain().time, date)) {
      for (Index knot = 0; knot < kValueKnots && !corrections.empty(); ++knot)
        by_value.at(knot) += weight * corrections[(season * kValueKnots) + knot];
    }
    Scene scene;
    for (const auto& [pixel, value] : sensor.scene(date)) {
      const double fitted = line.offset + (line.slope * value);
      double corrected = fitted;
      for (const auto& [knot, weight] : locate_value(*this, fitted)) corrected += weight * by_value[knot];
      scene.push_back({pixel, static_cast<float>(corrected)});
    }
    scenes[date] = {sensor.domain().resources.storage(), std::move(scene)};
  });
  return sensor.with_scenes(std::move(scenes));
}

std::string SensorCalibration::describe() const {
  std::string text = std::format("offset {:.6g}, slope {:.6g}, rmse {:.4g} on {} shared cells", line.offset, line.slope,
                                 line.rmse, line.cells);
  if (corrections.empty()) return text;
  const auto [lowest, highest] = std::ranges::minmax(corrections);
  return std::format("{}; corrected by {:+.2g} to {:+.2g} for season and value", text, lowest, highest);
}

}  // namespace halocline
