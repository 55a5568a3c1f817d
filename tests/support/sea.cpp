#include "support/sea.h"

#include <cmath>
#include <span>
#include <vector>

#include "core/noise.h"

namespace halocline::test {
namespace {

double noise_at(const Noise& noise, double day, double y, double x) {
  float value = 0;
  noise.add_to(std::span(&value, 1), static_cast<Index>(day), static_cast<Index>(y), static_cast<Index>(x));
  return value;
}

}  // namespace

double sea_temperature(double day, double y, double x) {
  const double jitter = Random(static_cast<Index>(day)).branch(static_cast<Index>(y)).uniform(static_cast<Index>(x));
  return 15 + (0.1 * y) +
         (2 * noise_at({.random = Random(1), .length = 12, .duration = 5, .octaves = 2, .drift_x = 0.3}, day, y, x)) +
         (0.2 * jitter);
}

bool is_cloudy(double day, double y, double x, int cloud_seed) {
  return noise_at({.random = Random(2 + cloud_seed), .length = 16, .octaves = 2}, day, y, x) > 0;
}

double cloudy_sea(double day, double y, double x) { return is_cloudy(day, y, x) ? NAN : sea_temperature(day, y, x); }

double error_in_gaps(const std::vector<double>& estimates, const std::vector<double>& truth,
                     const std::vector<double>& given) {
  double squares = 0;
  double count = 0;
  for (std::size_t cell = 0; cell < truth.size(); ++cell) {
    if (!std::isnan(given.at(cell)) || std::isnan(truth[cell])) continue;
    squares += std::pow(estimates.at(cell) - truth[cell], 2);
    count += 1;
  }
  return std::sqrt(squares / count);
}

}  // namespace halocline::test
