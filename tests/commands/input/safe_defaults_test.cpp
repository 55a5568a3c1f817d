// Inputs that look sound, and would give a wrong answer if they were taken at their word.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <string>
#include <vector>

#include "core/random.h"
#include "support/cube_file.h"
#include "support/netcdf.h"
#include "support/station_set.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class SafeDefaults : public ReadingTest {
 protected:
  /// The observed values of `stations`' output.
  static std::vector<double> observed(const std::string& arguments, const std::string& variable = "v") {
    halocline(std::format("stations {} --var '{}' -o out.csv", arguments, variable));
    std::vector<double> values;
    for (const CsvRow& row : read_csv("out.csv")) {
      if (row.at(variable + "_flag") == "observed") values.push_back(std::stod(row.at(variable)));
    }
    return values;
  }
};

TEST_F(SafeDefaults, ReplicatesOfASampleStayInOneFold) {
  std::string text = "station,a,b,y\n";
  for (Index row = 0; row < 120; ++row) {
    const Random station = Random(1).branch(row / 3);
    text += std::format("s{},{},{},{}\n", row / 3, station.uniform(0), station.uniform(1), station.uniform(2));
  }
  write_text("in.csv", text);
  halocline("fit in.csv --target y --models extra-trees --set trees=20 -o fit");
  // The target is noise.
  EXPECT_LT(std::stod(read_csv("fit/metrics.csv").front().at("r2")), 0.2);
}

TEST_F(SafeDefaults, ATargetsFlagsRejectRowsAndItsBoundsAreNoFeatures) {
  std::string text = "a,y,y_lo,y_flag\n";
  for (int row = 0; row < 30; ++row)
    text += std::format("{0},{1},{1},{2}\n", row, row == 7 ? 500 : 2 * row, row == 7 ? 4 : 1);
  write_text("in.csv", text);
  EXPECT_THAT(halocline("fit in.csv --target y --models linear -o fit"), HasSubstr("predicting from a;"));
  EXPECT_LT(std::stod(read_csv("fit/metrics.csv").front().at("rmse")), 1e-3);
}

TEST_F(SafeDefaults, ARasterInOtherUnitsThanTheModelsIsRefused) {
  CubeFile cube{.lat = {10}, .lon = {}, .values = {}, .declarations = R"(v:units = "degC";)"};
  std::string samples = "date,lat,lon,y\n";
  for (int x = 0; x < 15; ++x) {
    cube.lon.push_back(x);
    cube.values.push_back(x);
    samples += std::format("2021-01-01,10,{},{}\n", x, 3 * x);
  }
  write_text("s.csv", samples);
  cube.write("celsius.nc");
  cube.declarations = R"(v:units = "kelvin";)";
  cube.write("kelvin.nc");
  halocline("matchup s.csv --with celsius.nc --window 1 -o pairs.csv");
  halocline("fit pairs.csv --target y --features v --models linear -o fit");
  halocline("apply fit/model celsius.nc -o map.nc");
  expect_refusal("apply fit/model kelvin.nc -o other.nc", {"kelvin.nc", "'degC'", "'kelvin'"});
}

TEST_F(SafeDefaults, GrabSamplesAreNotJudgedByDaysOfOtherMonths) {
  std::string text = "time,v\n";
  for (int month = 0; month < 6; ++month) {
    for (int hour = 1; hour < (month == 3 ? 2 : 9); ++hour)
      text += std::format("{}T0{}:00Z,{}\n", day_text(Index{30} * month), hour, month);
  }
  write_text("in.csv", text);
  EXPECT_THAT(observed("in.csv --daily"), are({0, 1, 2, 3, 4, 5}));
}

TEST_F(SafeDefaults, ADailyDirectionIsAveragedRoundTheCircle) {
  write_text("in.csv",
             "time,WDIR\n2021-01-01T01:00Z,350\n2021-01-01T02:00Z,30\n2021-01-02T01:00Z,260\n2021-01-02T02:00Z,280\n");
  EXPECT_THAT(observed("in.csv --daily", "WDIR"), are({10, 270}));
}

TEST_F(SafeDefaults, FlagsAreEditedAsForCubesAndEstimatesStayEstimates) {
  write_text("in.csv",
             "date,v,V QC Flag\n2021-01-01,1,1\n2021-01-02,2,2\n2021-01-03,3,3\n2021-01-04,4,4\n2021-01-05,5,-2\n2021-"
             "01-06,6,1\n");
  EXPECT_THAT(observed("in.csv"), are({1, 2, 5, 6}));
  EXPECT_THAT(observed("in.csv --reject-flags +2"), are({1, 5, 6}));
  EXPECT_THAT(observed("in.csv --reject-flags=-3,-2"), are({1, 2, 3, 6}));
  EXPECT_THAT(observed("in.csv --reject-flags none"), are({1, 2, 3, 4, 5, 6}));

  write_text("in.csv", "date,Salt (psu)\n2021-01-01,1\n2021-01-02,\n2021-01-03,3\n2021-01-04,4\n");
  halocline("stations in.csv --var 'Salt (psu)' -o once.csv");
  EXPECT_THAT(observed("once.csv", "Salt (psu)"), are({1, 3, 4}));
}

TEST_F(SafeDefaults, SeriesThatAreNotOneAreRefused) {
  write_text("in.csv", "date,lat,lon,v\n2021-01-01,30,-88,26\n2021-01-01,30.8,-88,16\n2021-01-02,30,-88,25\n");
  expect_refusal("stations in.csv --var v -o out.csv", {"lines 2 and 3", "--station-column"});
  write_text("in.csv", "date,NO3,NH4\n2021-01-01,1,2\n2021-01-02,2,3\n");
  expect_refusal("stations in.csv --var PO4 -o out.csv", {"no column 'PO4'"});
  expect_refusal("stations in.csv --var NO3 -o out.xlsx", {"CSV"});
}

TEST_F(SafeDefaults, UndeclaredCodesForMissingValuesAreNotObservations) {
  std::string text = "date,v\n";
  for (Index day = 0; day < 20; ++day) {
    const double code = day == 3 ? -999.9 : 9999;
    text += std::format("{},{}\n", day_text(day), day == 3 || day == 5 ? code : 20 + static_cast<double>(day % 4));
  }
  write_text("in.csv", text);
  expect_refusal("stations in.csv --var v -o out.csv", {"line 7", "--missing"});
  EXPECT_EQ(observed("in.csv --missing 9999").size(), 18);

  CubeFile{.time = {0, 1}, .values = {1, -999, 2, 3}, .declarations = ""}.write("in.nc");
  halocline("fill in.nc -o out.nc");
  EXPECT_NEAR(read_values("out.nc", "v")[1], 2, 1.5);
}

TEST_F(SafeDefaults, AMaskWhoseOnesAreLandIsRefused) {
  const TestCube cube{30, 10, 10};
  cube.write("in.nc", [](double day, double y, double x) { return x < 4.5 || (day == 0 && y == 0) ? 10 + y : NAN; });
  TestCube{.rows = 10, .columns = 10, .name = "land"}.write("land.nc",
                                                            [](double, double, double x) { return x < 4.5 ? 0 : 1; });
  expect_refusal("fill in.nc --mask land.nc -o out.nc", {"land.nc", "--mask-values 0"});
  expect_refusal("stack in.nc --mask land.nc -o out.nc", {"land.nc", "--mask-values 0"});
  halocline("fill in.nc --mask land.nc --mask-values 0 --method idw -o out.nc");
}

TEST_F(SafeDefaults, OptionsThatCannotHoldAreRefusedBeforeTheWork) {
  CubeFile{}.write("in.nc");
  expect_refusal("fill in.nc -o out.nc --name lat", {"'lat'", "--name"});
  expect_refusal("fill in.nc -o out.nc --level 0.5%", {"--level"});
  EXPECT_THAT(run("fill in.nc -o out.nc --write-time soon").text,
              testing::AllOf(HasSubstr("--write-time"), Not(HasSubstr("pixels"))));
}

}  // namespace
}  // namespace halocline::test
