#pragma once

#include <vector>

// A small sea of our own, for tests that need to change single values. Positions are in pixels.
namespace halocline::test {

/// Drifting eddies on a slope, with a little noise.
double sea_temperature(double day, double y, double x);

/// Clouds over about half of the sea, of a pattern that `cloud_seed` picks.
bool is_cloudy(double day, double y, double x, int cloud_seed = 0);

/// NaN under those clouds.
double cloudy_sea(double day, double y, double x);

/// Over the cells where `truth` has a value and `given` has none.
double error_in_gaps(const std::vector<double>& estimates, const std::vector<double>& truth,
                     const std::vector<double>& given);

}  // namespace halocline::test
