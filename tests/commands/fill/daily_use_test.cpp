#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <numbers>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/netcdf.h"
#include "support/sea.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using DailyUse = CommandTest;

constexpr std::ptrdiff_t kPixelCount = std::ptrdiff_t{24} * 30;

double make_second_sensor(double day, double y, double x) {
  return is_cloudy(day, y, x, 1) ? NAN : 273 + sea_temperature(day, y, x);
}

TEST_F(DailyUse, AppendedPartsEqualTheWholeFill) {
  TestCube{12, 24, 30}.write("in.nc", [](double day, double y, double x) {
    return day == 2 && std::abs(y - 5.5) + std::abs(x - 5.5) < 0.5 ? -32767 : cloudy_sea(day, y, x);
  });
  for (const std::string format : {"netcdf4", "cdf5"}) {
    const std::string fill = std::format("fill in.nc --method idw --format {} ", format);
    std::filesystem::remove("parts.nc");
    halocline(fill + "-o whole.nc");
    halocline(fill + "--append -o parts.nc --write-time 2021-01-08/2021-01-12");
    halocline(fill + "--append -o parts.nc --write-time 2021-01-01/2021-01-04", 3);
    EXPECT_THAT(halocline(fill + "--append -o parts.nc --write-time 2021-01-05/2021-01-09"),
                HasSubstr("3 added, and 2 replaced"));
    for (const char* name : {"time", "sst", "sst_lower", "sst_upper", "sst_flag", "sst_rejected"})
      EXPECT_TRUE(identical(read_values("parts.nc", name), read_values("whole.nc", name))) << name;
  }
}

TEST_F(DailyUse, APartNeverReplacesALongerProduct) {
  TestCube{12, 24, 30}.write("in.nc", cloudy_sea);
  const std::string fill = "fill in.nc --method idw ";
  const std::string last_day = " --write-time 2021-01-12/2021-01-12";
  halocline(fill + "--time /2021-01-11 -o product.nc");
  expect_refusal(fill + "-o product.nc" + last_day, {"product.nc", "11 dates", "--append"});
  expect_refusal(fill + "-o product.nc --append --level 80" + last_day, {"product.nc", "--level 90"});
  expect_refusal(fill + "-o product.nc --append --bbox 10,40,11,41" + last_day, {"product.nc", "grids"});
  EXPECT_EQ(read_values("product.nc", "time").size(), 11);

  halocline(fill + "-o today.nc --write-time 2021-01-11/2021-01-11");
  halocline(fill + "-o today.nc" + last_day);
  halocline(fill + "-o '{month}.nc' --write-time 2021-01-11/2021-01-11");
  expect_refusal(fill + "-o '{month}.nc'" + last_day, {"2021-01.nc", "--append"});
  halocline(fill + "-o '{month}.nc' --append" + last_day);
  EXPECT_THAT(read_values("2021-01.nc", "time"), testing::ElementsAre(10, 11));
}

TEST_F(DailyUse, ASavedModelRunsWhenOneSensorHasNoImage) {
  TestCube{20, 24, 30}.write("first.nc", cloudy_sea);
  TestCube{20, 24, 30}.write("second.nc", make_second_sensor);
  halocline("fill first.nc --add-sensor second.nc --set trees=8 --set rounds=4 --save-model sea.model -o trained.nc");
  const TestCube week{7, 24, 30, 20};
  week.write("first_week.nc", cloudy_sea);
  week.write("second_week.nc", make_second_sensor);
  week.write("overcast.nc", [](double, double, double) { return NAN; });
  std::filesystem::create_directory("empty");
  for (const char* inputs :
       {"first_week.nc --add-sensor empty", "first_week.nc --add-sensor 'none_*.nc'",
        "first_week.nc --add-sensor overcast.nc", "first_week.nc --add-sensor second.nc --time 2021-01-21/",
        "empty --add-sensor second_week.nc", "overcast.nc --add-sensor second_week.nc"}) {
    const std::string log = halocline(std::format("fill {} --model sea.model -o out.nc", inputs), 2);
    EXPECT_THAT(log, testing::AllOf(HasSubstr("filling without"), Not(HasSubstr("error on hidden")))) << inputs;
    EXPECT_LT(error_in_gaps(read_values("out.nc", "sst"), week.values(sea_temperature), week.values(cloudy_sea)), 0.7)
        << inputs;
  }
  EXPECT_THAT(header_of("out.nc"), HasSubstr("halocline_holdout_source"));
  expect_refusal("fill empty --add-sensor overcast.nc --model sea.model -o other.nc", {"no observation"});
  expect_refusal("fill first.nc --add-sensor empty -o other.nc", {"empty"});
}

TEST_F(DailyUse, ASensorsBiasMayVaryWithSeasonAndValue) {
  const TestCube cube{120, 24, 30};
  cube.write("first.nc", cloudy_sea);
  cube.write("second.nc", [](double day, double y, double x) {
    const double value = sea_temperature(day, y, x);
    return value + (0.6 * std::cos(std::numbers::pi * day / 120)) + (0.08 * std::pow(value - 16, 2));
  });
  // idw takes the calibrated second sensor as it is. One line leaves an error of 0.4.
  halocline("fill first.nc --add-sensor second.nc --method idw --no-intervals -o out.nc");
  EXPECT_LT(error_in_gaps(read_values("out.nc", "sst"), cube.values(sea_temperature), cube.values(cloudy_sea)), 0.2);
}

TEST_F(DailyUse, IntervalsHoldAfterTheFirstSensorHasEnded) {
  const TestCube cube{80, 24, 30};
  cube.write("first.nc", [](double day, double y, double x) { return day < 50 ? cloudy_sea(day, y, x) : NAN; });
  // Its own error changes from date to date, so no calibration removes it.
  cube.write("second.nc", [](double day, double y, double x) {
    return make_second_sensor(day, y, x) + ((sea_temperature((7 * day) + 500, y, x) - (0.1 * y)) / 2);
  });
  halocline("fill first.nc --add-sensor second.nc --set trees=20 --set rounds=6 -o out.nc");
  std::vector<double> truth = cube.values(sea_temperature);
  std::fill_n(truth.begin(), 50 * kPixelCount, NAN);
  EXPECT_GT(coverage("out.nc", truth, "sst"), 0.84);
}

}  // namespace
}  // namespace halocline::test
