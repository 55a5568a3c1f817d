#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <functional>
#include <string>
#include <vector>

#include "core/random.h"
#include "support/command.h"
#include "support/netcdf.h"
#include "support/sea.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Screening = CommandTest;
using ValueFunction = std::function<double(double, double, double)>;

constexpr double kOutlierFlag = 6;
const TestCube temperature_cube{20, 32, 40};
const TestCube chlorophyll_cube{.dates = 20, .rows = 32, .columns = 40, .name = "chlor_a"};
const std::string quick_settings = " --set trees=8 --set rounds=4";

double make_chlorophyll(double day, double y, double x) { return std::pow(10, (cloudy_sea(day, y, x) - 17) / 4); }

ValueFunction replace_gaps(const ValueFunction& value, double code) {
  return [=](double day, double y, double x) { return std::isnan(value(day, y, x)) ? code : value(day, y, x); };
}

bool is_near(double y, double x, double centre_y, double centre_x, double radius) {
  return std::abs(y - centre_y) < radius && std::abs(x - centre_x) < radius;
}

TEST_F(Screening, AnUndeclaredCodeGivesTheResultOfTheCleanFile) {
  temperature_cube.write("clean.nc", cloudy_sea);
  halocline("fill clean.nc --method idw -o expected.nc");
  halocline("summarize clean.nc -o expected.csv");
  for (const double code : {-1e30, -1000.0, -99.0, -1.0, 0.0, 99.9, 255.0}) {
    temperature_cube.write("in.nc", replace_gaps(cloudy_sea, code));
    const std::string log = halocline("fill in.nc --method idw -o out.nc", code == 0 ? 3 : 1);
    const auto gap_count =
        std::ranges::count_if(temperature_cube.values(cloudy_sea), [](double v) { return std::isnan(v); });
    EXPECT_THAT(log, HasSubstr(std::format("code {:g} removed {} values", code, gap_count)));
    EXPECT_TRUE(identical(read_values("out.nc", "sst"), read_values("expected.nc", "sst"))) << code;
    halocline("summarize in.nc -o out.csv");
    EXPECT_EQ(read_text("out.csv"), read_text("expected.csv")) << code;
  }
  halocline("fill in.nc --method idw --screen none -o out.nc");
  EXPECT_EQ(std::ranges::max(read_values("out.nc", "sst")), 255);
}

TEST_F(Screening, CodesAreRemovedBeforeAveragingAndLandStaysLand) {
  const auto with_land = [](double day, double y, double x) { return y < 5 ? NAN : make_chlorophyll(day, y, x); };
  chlorophyll_cube.write("clean.nc", with_land);
  const auto on_one_date = [&](double day, double y, double x) {
    return day == 7 ? replace_gaps(with_land, -9)(day, y, x) : with_land(day, y, x);
  };
  for (const std::string options : {"", " --composite 8day"}) {
    halocline("fill clean.nc --method idw -o expected.nc" + options);
    for (const ValueFunction& value : {replace_gaps(with_land, 0), ValueFunction(on_one_date)}) {
      chlorophyll_cube.write("in.nc", value);
      halocline("fill in.nc --method idw -o out.nc" + options);
      EXPECT_TRUE(identical(read_values("out.nc", "chlor_a"), read_values("expected.nc", "chlor_a"))) << options;
    }
  }
}

TEST_F(Screening, ALimitThatTheFieldApproachesIsNoCode) {
  for (const double limit : {0.0, 2e-4}) {
    const TestCube cube{.dates = 20, .rows = 32, .columns = 40, .name = "index"};
    const auto censor = [=](double day, double y, double x) {
      const double value = std::pow(10, cloudy_sea(day, y, x) - 20);
      return value < 2e-4 ? limit : value;
    };
    cube.write("in.nc", censor);
    EXPECT_THAT(halocline("fill in.nc -o out.nc" + quick_settings), Not(HasSubstr("undeclared")));
    const std::vector<double> given = cube.values(censor);
    const std::vector<double> filled = read_values("out.nc", "index");
    for (std::size_t cell = 0; cell < given.size(); ++cell) {
      ASSERT_TRUE(given[cell] != static_cast<float>(limit) || filled[cell] == given[cell]);
    }
    EXPECT_EQ(std::ranges::min(read_values("out.nc", "index_lower")), static_cast<float>(limit));
  }
}

TEST_F(Screening, FilesInDifferentScalesAreRefusedByName) {
  TestCube{6, 32, 40}.write("a.nc", cloudy_sea);
  const auto write_second = [](double factor, double offset) {
    TestCube{6, 32, 40, 6}.write(
        "b.nc", [=](double day, double y, double x) { return offset + (factor * cloudy_sea(day, y, x)); });
  };
  for (const auto& [factor, offset] : {std::pair{1.0, 273.15}, {1.8, 32}, {100, 0}}) {
    write_second(factor, offset);
    expect_refusal("fill a.nc b.nc -o out.nc", {"a.nc", "b.nc", "2021-01-07"}, 2);
    expect_refusal("stack a.nc b.nc -o out.nc", {"a.nc", "b.nc"});
  }
  TestCube{6, 32, 40, 180}.write("summer.nc",
                                 [](double day, double y, double x) { return cloudy_sea(day, y, x) + 14; });
  halocline("fill a.nc summer.nc --method idw --save-model sea.model -o out.nc");
  write_second(1, 273.15);
  expect_refusal("fill b.nc --model sea.model -o other.nc", {"b.nc", "trained on"});
}

TEST_F(Screening, OneDateInAnotherScaleIsRefusedByName) {
  const auto convert_date = [](const ValueFunction& value, const std::function<double(double)>& convert) {
    return [=](double day, double y, double x) { return day == 9 ? convert(value(day, y, x)) : value(day, y, x); };
  };
  temperature_cube.write("in.nc", convert_date(cloudy_sea, [](double value) { return value / 100; }));
  expect_refusal("fill in.nc -o out.nc", {"2021-01-10", "units or scale"});
  chlorophyll_cube.write("in.nc",
                         convert_date([](double day, double y, double x) { return make_chlorophyll(day, y, x) / 3; },
                                      [](double value) { return std::log10(value); }));
  expect_refusal("fill in.nc -o out.nc", {"2021-01-10", "units or scale"});
}

TEST_F(Screening, TheFreezingPointIsNoCodeButZerosAmongAnomaliesAre) {
  temperature_cube.write("in.nc",
                         [](double day, double y, double x) { return day < 6 ? -1.8 : cloudy_sea(day, y, x) - 12; });
  EXPECT_THAT(halocline("fill in.nc --method idw -o out.nc"), Not(HasSubstr("undeclared")));
  temperature_cube.write("in.nc",
                         [](double day, double y, double x) { return day < 6 ? 0 : cloudy_sea(day, y, x) - 10; });
  expect_refusal("fill in.nc -o other.nc", {"holds 0", "--valid-range", "--screen none"});
  temperature_cube.write("in.nc",
                         replace_gaps([](double day, double y, double x) { return cloudy_sea(day, y, x) - 16.5; }, 0));
  EXPECT_THAT(halocline("fill in.nc --method idw -o out.nc"), HasSubstr("the undeclared code 0 removed"));
}

TEST_F(Screening, GrossErrorsAreFlaggedEstimatedAndKeptOnAnyRankCount) {
  const auto corrupt = [](double day, double y, double x) {
    const double draw = Random(7).uniform(std::lround((day * 10000) + (y * 100) + std::floor(x)));
    if (draw > 0.002) return make_chlorophyll(day, y, x);
    return make_chlorophyll(day, y, x) * (draw < 0.0004 ? -1000 : std::pow(10, 1 + (3000 * draw)));
  };
  chlorophyll_cube.write("in.nc", corrupt);
  halocline("fill in.nc -o out.nc" + quick_settings);
  const std::vector<double> given = chlorophyll_cube.values(corrupt);
  const std::vector<double> clean = chlorophyll_cube.values(make_chlorophyll);
  const std::vector<double> filled = read_values("out.nc", "chlor_a");
  const std::vector<double> rejected = read_values("out.nc", "chlor_a_rejected");
  const std::vector<double> flags = read_values("out.nc", "chlor_a_flag");
  EXPECT_GT(std::ranges::count(flags, kOutlierFlag), 10);
  for (std::size_t cell = 0; cell < given.size(); ++cell) {
    const bool corrupted = !std::isnan(given[cell]) && given[cell] != clean[cell];
    ASSERT_EQ(flags[cell] == kOutlierFlag, corrupted) << cell;
    ASSERT_TRUE(corrupted ? rejected[cell] == given[cell] : std::isnan(rejected[cell])) << cell;
    ASSERT_TRUE(!corrupted || std::abs(std::log10(filled[cell] / clean[cell])) < 0.3) << cell;
  }
  halocline("fill in.nc -o spread.nc" + quick_settings, 5);
  for (const char* name : {"chlor_a", "chlor_a_mean", "chlor_a_upper", "chlor_a_rejected", "chlor_a_flag"})
    EXPECT_TRUE(identical(read_values("spread.nc", name), read_values("out.nc", name))) << name;
}

TEST_F(Screening, BloomsAndFrontsStayAsObserved) {
  const auto with_features = [](double day, double y, double x) {
    const double bloom =
        day >= 8 && day < 11 ? 1 + (49 * std::exp(-(std::pow(y - 10, 2) + std::pow(x - 10, 2)) / 4)) : 1;
    const double front = x + y > 45 + (day / 2) ? 30 : 1;
    const double river_mouth = is_near(y, x, 25.5, 3.5, 0.5) ? 100 : 1;
    return make_chlorophyll(day, y, x) * bloom * front * river_mouth;
  };
  chlorophyll_cube.write("in.nc", with_features);
  halocline("fill in.nc --method idw -o out.nc");
  EXPECT_THAT(header_of("out.nc"), Not(HasSubstr("chlor_a_rejected")));
}

TEST_F(Screening, ColdCloudEdgesHardlyRaiseTheError) {
  const auto with_cold_edges = [](double day, double y, double x) {
    const double block_y = (3 * std::floor(y / 3)) + 1.5;
    const double block_x = (3 * std::floor(x / 3)) + 1.5;
    const bool cold = is_cloudy(day, block_y, block_x + 3) &&
                      Random(3).uniform(std::lround((day * 10000) + (block_y * 100) + block_x)) < 0.2;
    return cloudy_sea(day, y, x) - (cold ? 5 : 0);
  };
  temperature_cube.write("clean.nc", cloudy_sea);
  temperature_cube.write("in.nc", with_cold_edges);
  const auto measure_error = [](const std::string& arguments) {
    halocline("fill -o out.nc " + arguments + quick_settings);
    return error_in_gaps(read_values("out.nc", "sst"), temperature_cube.values(sea_temperature),
                         temperature_cube.values(cloudy_sea));
  };
  const double clean_error = measure_error("clean.nc");
  EXPECT_LT(measure_error("in.nc") - clean_error, (measure_error("in.nc --screen none") - clean_error) / 3);
}

TEST_F(Screening, AFewObservationsMoveOnlyTheirNeighbourhood) {
  const TestCube cube{12, 64, 80};
  const auto make_date = [](double offset) {
    return [=](double day, double y, double x) {
      if (day != 6) return cloudy_sea(day, y, x);
      return is_near(y, x, 8.5, 8.5, 1.2) ? sea_temperature(day, y, x) + offset : NAN;
    };
  };
  cube.write("plain.nc", make_date(0));
  cube.write("cold.nc", make_date(-2));
  for (const std::string& method :
       {"cloudboost" + quick_settings, std::string("idw"), std::string("dineof --set nev=3")}) {
    halocline("fill plain.nc --no-intervals -o a.nc --method " + method);
    halocline("fill cold.nc --no-intervals -o b.nc --method " + method);
    const std::vector<double> plain = read_values("a.nc", "sst");
    const std::vector<double> cold = read_values("b.nc", "sst");
    constexpr std::size_t kFarCell = (6 * 64 * 80) + (45 * 80) + 55;
    EXPECT_NEAR(cold[kFarCell], plain[kFarCell], 0.2) << method;
  }
}

TEST_F(Screening, ASingleImageNeedsAMask) {
  TestCube{1, 32, 40}.write("in.nc", cloudy_sea);
  expect_refusal("fill in.nc -o out.nc", {"one date", "--mask"});
}

}  // namespace
}  // namespace halocline::test
