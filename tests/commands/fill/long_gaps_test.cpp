#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/netcdf.h"
#include "support/sea.h"

namespace halocline::test {
namespace {

using LongGaps = CommandTest;

constexpr double kExtrapolatedFlag = 5;
constexpr double kUnfilledFlag = 7;

TEST_F(LongGaps, AWinterThatIsNeverObservedFollowsTheSeasonalCycle) {
  const auto truth = [](double day, double y, double x) {
    return (sea_temperature(day, y, x) / 4) + 10 - (6 * std::cos(2 * std::numbers::pi * day / 365));
  };
  const auto without_winter = [&](double day, double y, double x) {
    return std::fmod(day + 45, 365) < 90 || is_cloudy(day, y, x) ? NAN : truth(day, y, x);
  };
  const TestCube cube{.dates = 365, .rows = 10, .columns = 12, .first_day = 180};
  cube.write("in.nc", without_winter);
  const std::vector<double> midwinter =
      cube.values([&](double day, double y, double x) { return std::abs(day - 365) < 30 ? truth(day, y, x) : NAN; });
  // A straight line across the gap is 1.4 too warm.
  for (const char* method : {"cloudboost --set trees=8 --set rounds=2", "idw", "dineof --set nev=2",
                             "xgboost --set trees=8", "climatology"}) {
    halocline(std::format("fill in.nc --no-intervals -o out.nc --method {}", method));
    EXPECT_LT(error_in_gaps(read_values("out.nc", "sst"), midwinter, cube.values(without_winter)), 0.6) << method;
  }
}

TEST_F(LongGaps, DatesFarFromDataAreExtrapolatedAndTheirMeanStaysNearTheSeasons) {
  const TestCube cube{.dates = 130, .rows = 16, .columns = 20, .name = "chlor_a"};
  const auto truth = [](double day, double y, double x) { return std::exp(sea_temperature(day, y, x) - 16); };
  cube.write("in.nc",
             [&](double day, double y, double x) { return day < 60 || is_cloudy(day, y, x) ? NAN : truth(day, y, x); });
  constexpr std::ptrdiff_t kImage = std::ptrdiff_t{16} * 20;
  for (const char* options : {"--no-intervals", ""}) {
    halocline(std::format("fill in.nc --set trees=8 --set rounds=4 -o out.nc {}", options));
    const std::vector<double> flags = read_values("out.nc", "chlor_a_flag");
    EXPECT_EQ(std::count(flags.begin(), flags.begin() + (25 * kImage), kExtrapolatedFlag), 25 * kImage);
    EXPECT_LT(std::count(flags.begin() + (60 * kImage), flags.end(), kExtrapolatedFlag), 3 * kImage);
  }
  const std::vector<double> means = read_values("out.nc", "chlor_a_mean");
  const std::vector<double> expected = cube.values(truth);
  const double ratio =
      std::ranges::fold_left(means.begin(), means.begin() + (30 * kImage), 0.0, std::plus()) /
      std::ranges::fold_left(expected.begin() + (60 * kImage), expected.begin() + (90 * kImage), 0.0, std::plus());
  EXPECT_NEAR(ratio, 1, 0.3);
}

TEST_F(LongGaps, MaxGapLeavesExactlyTheLongerRunsEmpty) {
  const TestCube cube{40, 16, 20};
  const auto with_blackout = [](double day, double y, double x) {
    return day >= 20 && day < 23 ? NAN : cloudy_sea(day, y, x);
  };
  cube.write("in.nc", with_blackout);
  const std::vector<double> given = cube.values(with_blackout);
  constexpr int kImage = 16 * 20;
  for (const bool causal : {false, true}) {
    halocline(std::format("fill in.nc --method idw --max-gap 4 -o out.nc {}", causal ? "--causal" : ""), 3);
    const std::vector<double> flags = read_values("out.nc", "sst_flag");
    const std::vector<double> upper = read_values("out.nc", "sst_upper");
    for (int cell = 0; cell < std::ssize(given); ++cell) {
      int run = 0;
      for (int other = cell; other >= 0 && std::isnan(given[other]); other -= kImage) ++run;
      for (int other = cell + kImage; !causal && run > 0 && other < std::ssize(given) && std::isnan(given[other]);
           other += kImage)
        ++run;
      ASSERT_EQ(flags[cell] == kUnfilledFlag, run > 4) << cell;
      ASSERT_EQ(std::isnan(upper[cell]), run > 4) << cell;
    }
  }
}

}  // namespace
}  // namespace halocline::test
