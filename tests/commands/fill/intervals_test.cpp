#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <utility>

#include "support/command.h"
#include "support/netcdf.h"
#include "support/sea.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;
using Intervals = CommandTest;

TEST_F(Intervals, HoldTheShareOfTheTruthThatIsAskedFor) {
  const TestCube cube{80, 32, 40};
  cube.write("in.nc", cloudy_sea);
  for (const auto& [options, level] : {std::pair{"--set trees=10 --set rows=8000", 0.9},
                                       {"--method idw --level 70%", 0.7},
                                       {"--method climatology --level 0.8", 0.8}}) {
    halocline(std::string("fill in.nc -o out.nc ") + options);
    EXPECT_NEAR(coverage("out.nc", cube.values(sea_temperature), "sst"), level, 0.09) << options;
    const auto values = read_values("out.nc", "sst");
    const auto lower = read_values("out.nc", "sst_lower");
    const auto upper = read_values("out.nc", "sst_upper");
    const auto flags = read_values("out.nc", "sst_flag");
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
      ASSERT_TRUE(flags[cell] == 2 ? lower[cell] == values[cell] && upper[cell] == values[cell]
                                   : lower[cell] < values[cell] && values[cell] < upper[cell]);
    }
  }
  EXPECT_THAT(header_of("out.nc"), testing::AllOf(HasSubstr("halocline_holdout_coverage_blackout"),
                                                  HasSubstr("halocline_holdout_rmse_in_real_gaps")));
  expect_refusal("fill in.nc -o other.nc --level 100", {"--level"});
  halocline("fill in.nc -o out.nc --method idw --no-intervals");
  EXPECT_THAT(header_of("out.nc"), testing::Not(HasSubstr("sst_lower")));
}

TEST_F(Intervals, WidenAndHoldUnderALongBlackoutWhoseMiddleIsFlagged) {
  const TestCube cube{120, 32, 40};
  const auto is_dark = [](double day) { return day >= 35 && day < 75; };
  cube.write("in.nc", [&](double day, double y, double x) { return is_dark(day) ? NAN : cloudy_sea(day, y, x); });
  halocline("fill in.nc -o out.nc --set trees=10 --set rows=8000");
  const auto dark =
      cube.values([&](double day, double y, double x) { return is_dark(day) ? sea_temperature(day, y, x) : NAN; });
  EXPECT_GT(coverage("out.nc", dark, "sst"), 0.84);

  const auto lower = read_values("out.nc", "sst_lower");
  const auto upper = read_values("out.nc", "sst_upper");
  constexpr std::size_t kImage = std::size_t{32} * 40;
  const auto widest = [&](std::size_t date) {
    double width = 0;
    for (std::size_t cell = date * kImage; cell < (date + 1) * kImage; ++cell)
      width = std::max(width, upper[cell] - lower[cell]);
    return width;
  };
  EXPECT_GT(widest(55), 1.2 * widest(20));
  EXPECT_EQ(read_values("out.nc", "sst_flag")[55 * kImage], 5);
}

TEST_F(Intervals, KeepWithinTheValidRange) {
  write_cdl("in.nc", R"(dimensions: time = 2; y = 2; x = 3;
    variables: float ice(time, y, x); ice:_FillValue = -1.f; ice:valid_range = 0.f, 1.f;
    data: ice = 0, _, 1, 1, _, 0,  _, 1, _, _, 0, _;)");
  halocline("fill in.nc -o out.nc");
  EXPECT_THAT(read_values("out.nc", "ice_lower"), testing::Each(testing::Ge(0)));
  EXPECT_THAT(read_values("out.nc", "ice_upper"), testing::Each(testing::Le(1)));
}

}  // namespace
}  // namespace halocline::test
