#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <format>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/netcdf.h"
#include "support/sea.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;
using Sensors = CommandTest;

constexpr const char* kSensorSettings = " --set trees=20 --set rows=10000 --set rounds=8";

/// Reads in kelvin and a tenth too steeply, under clouds of its own.
double second_sensor(double day, double y, double x) {
  return is_cloudy(day, y, x, 1) ? NAN : 273 + (1.1 * sea_temperature(day, y, x));
}

TEST_F(Sensors, ASecondSensorIsCalibratedAndLowersTheErrorOnAnyRankCount) {
  const TestCube cube{24, 24, 30};
  cube.write("first.nc", cloudy_sea);
  // Its pixels are half the size, and it stamps its images at noon.
  TestCube{.dates = 24, .rows = 48, .columns = 60, .first_day = 0.5, .step = 0.05}.write(
      "second.nc", [](double day, double y, double x) {
        return second_sensor(std::floor(day), std::floor(y) + 0.5, std::floor(x) + 0.5);
      });
  const auto error = [&](const char* file) {
    return error_in_gaps(read_values(file, "sst"), cube.values(sea_temperature), cube.values(cloudy_sea));
  };
  for (const std::string& options : {std::string(kSensorSettings), std::string(" --method idw")}) {
    halocline("fill first.nc -o alone.nc" + options);
    halocline("fill first.nc --add-sensor second.nc -o both.nc" + options);
    halocline("fill first.nc --add-sensor second.nc -o spread.nc" + options, 3);
    EXPECT_LT(error("both.nc"), 0.8 * error("alone.nc")) << options;
    EXPECT_TRUE(identical(read_values("both.nc", "sst_upper"), read_values("spread.nc", "sst_upper")));
  }
  EXPECT_THAT(header_of("both.nc"), HasSubstr("slope 0.909"));
  const auto flags = cube.values([](double day, double y, double x) {
    return !is_cloudy(day, y, x) ? 2 : !is_cloudy(day, y, x, 1) ? 3 : 4;
  });
  auto written = read_values("both.nc", "sst_flag");
  std::ranges::replace(written, 5, 4);
  EXPECT_EQ(written, flags);
}

TEST_F(Sensors, OneWithoutOverlapIsCalibratedThroughAnotherAndExtendsTheRecord) {
  TestCube{10, 24, 30}.write("first.nc", cloudy_sea);
  TestCube{10, 24, 30, 6}.write("bridge.nc", second_sensor);
  TestCube{10, 24, 30, 12}.write("late.nc", [](double day, double y, double x) { return cloudy_sea(day, y, x) - 3; });
  expect_refusal("fill first.nc --add-sensor late.nc -o out.nc", {"late.nc", "no overlap"});
  halocline("fill first.nc --add-sensor late.nc --add-sensor bridge.nc -o out.nc --method idw", 2);
  EXPECT_EQ(read_values("out.nc", "time").size(), 22);
  const TestCube whole{22, 24, 30};
  const auto late = whole.values([](double day, double y, double x) { return day < 16 ? NAN : cloudy_sea(day, y, x); });
  EXPECT_LT(error_in_gaps(read_values("out.nc", "sst"), late, std::vector<double>(late.size(), NAN)), 1e-3);
}

TEST_F(Sensors, ACovariateThatKnowsTheAnswerLowersTheError) {
  const TestCube cube{24, 24, 30};
  cube.write("in.nc", cloudy_sea);
  TestCube{.dates = 24, .rows = 24, .columns = 30, .name = "salt"}.write(
      "salt.nc", [](double day, double y, double x) { return 50 - sea_temperature(day, y, x); });
  TestCube{.dates = 1, .rows = 12, .columns = 15, .step = 0.2, .name = "depth"}.write(
      "depth.nc", [](double, double y, double) { return -y; });
  const auto error = [&](const std::string& options) {
    halocline("fill in.nc -o out.nc" + options, 2);
    return error_in_gaps(read_values("out.nc", "sst"), cube.values(sea_temperature), cube.values(cloudy_sea));
  };
  for (const std::string& method : {std::string(kSensorSettings), std::string(" --method xgboost --set trees=60")}) {
    EXPECT_LT(error(method + " --covariate salt.nc --covariate depth.nc"), 0.9 * error(method)) << method;
  }
  TestCube{3, 24, 30, 400}.write("later.nc", sea_temperature);
  expect_refusal("fill in.nc -o other.nc --covariate later.nc", {"later.nc", "no value on the dates"});
}

TEST_F(Sensors, ViirsImprovesTheRealModisCase) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::filesystem::path directory = shared_data("cases/bc_chl_2021");
  halocline(std::format("fill {0} --mask {0}#mask --add-sensor {1} -o out.nc", quote(directory / "gappy.nc"),
                        quote(directory / "viirs.nc")));
  EXPECT_LT(std::stod(halocline("score out.nc --truth " + quote(directory / "hidden.nc")).substr(5)), 0.155);
}

}  // namespace
}  // namespace halocline::test
