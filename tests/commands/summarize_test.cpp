#include <format>
#include <string>
#include <utility>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;

/// A filled cube of 30 November, 1 December, 1 January and 28 February, at the equator and at 60 N.
class Summarize : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    CubeFile{
        .time = {-32, -31, 0, 58},
        .lat = {0, 60},
        .values = {9, 9, 9, 9, 1, 2, 7, kGap, 2, 2, 7, kGap, 32, 2, 7, kGap},
        .declarations =
            R"(byte v_flag(time, lat, lon); v_flag:flag_meanings = "land ice observed other_sensor filled extrapolated";)",
        .data = "v_flag = 2, 2, 2, 2, 2, 4, 2, 1, 4, 4, 3, 1, 2, 5, 2, 1;"}
        .write("in.nc");
  }
};

TEST_F(Summarize, DecemberCountsWithTheNextWinterAndEachValueHasItsFilledShare) {
  for (const int ranks : {1, 2}) {
    halocline("summarize in.nc --by season -o out.nc", ranks);
    EXPECT_THAT(read_values("out.nc", "time_bounds"), are({18506, 18597, 18597, 18687}));
    EXPECT_THAT(read_values("out.nc", "v"), are({9, 9, 9, 9, 35.0 / 3, 2, 7, kGap}));
    EXPECT_THAT(read_values("out.nc", "v_filled_share"), are({0, 0, 0, 0, 1.0 / 3, 1, 0, kGap}));
  }
  for (const auto& [statistic, value] : {std::pair{"geomean", 4.0}, {"median", 2}, {"min", 1}, {"max", 32}}) {
    halocline(std::format("summarize in.nc --by season --stat {} -o out.nc", statistic));
    EXPECT_FLOAT_EQ(static_cast<float>(read_values("out.nc", "v")[4]), static_cast<float>(value)) << statistic;
  }
}

TEST_F(Summarize, EstimatesMadeInALogarithmCountAsTheirMeans) {
  // The upper end is 2 exp(0.5 x 1.645), so the deviation is 0.5 and the mean 2 exp(0.125).
  CubeFile{.time = {0, 1},
           .values = {2, 3, 4, 3},
           .declarations =
               R"(float v_upper(time, lat, lon); :halocline_transform = "log10"; :halocline_interval_level = 0.9;)",
           .data = "v_upper = 4.5520334, 3, 4, 3;"}
      .write("log.nc");
  halocline("summarize log.nc#v -o out.nc");
  EXPECT_THAT(read_values("out.nc", "v"), are({(2.2662969 + 4) / 2, 3}));
  halocline("summarize log.nc#v --stat median -o out.nc");
  EXPECT_THAT(read_values("out.nc", "v"), are({3, 3}));
}

TEST_F(Summarize, SeriesAreWeightedByArea) {
  // A pixel at 60 N has half the area: (17 + 2 + 7 / 2) / 2.5, and (0.5 + 1 + 0 / 2) / 2.5.
  halocline("summarize in.nc --by year --time 2021 -o out.csv", 2);
  EXPECT_EQ(tool("cat out.csv"), "time,period,region,v,v_filled_share,pixels\n2021-01-01,2021,all,9,0.6,3\n");
}

TEST_F(Summarize, TheAreaBelowAThresholdIsInSquareKilometres) {
  CubeFile{.time = {0, 1}, .lat = {60, 60.1}, .lon = {0, 0.1}, .values = {1, 1, 2, 5, 1, 5, 5, kGap}}.write(
      "oxygen.nc");
  halocline("summarize oxygen.nc --below 2 -o out.nc");
  EXPECT_THAT(read_values("out.nc", "v_below_share"), are({1, 0.5, 0, 0}));
  // One and a half cells of 11.12 km by 5.56 km.
  halocline("summarize oxygen.nc --below 2 -o out.csv");
  EXPECT_THAT(tool("cat out.csv"), testing::ContainsRegex(R"(v_below_km2,v_below_share.*,4,92\.73[0-9]*,0\.375)"));
}

TEST_F(Summarize, EachRegionHasASeriesAndItsNameStaysText) {
  const auto region = [](const std::string& name, int south) {
    return std::format(
        R"({{"type": "Feature", "properties": {{"id": 1, "river": "{0}"}}, "geometry": {{"type": "Polygon",
      "coordinates": [[[19, {1}], [22, {1}], [22, {2}], [19, {2}], [19, {1}]]]}}}})",
        name, south, south + 2);
  };
  write_text("rivers.geojson",
             R"({"type": "FeatureCollection", "features": [)" + region("=north", 59) + "," + region("dry", 30) + "]}");
  halocline("summarize in.nc --by season --time 2020-12/ --regions rivers.geojson -o out.csv");
  EXPECT_THAT(tool("cat out.csv"),
              testing::EndsWith("pixels\n2020-12-01,2021-DJF,'=north,7,0,1\n2020-12-01,2021-DJF,dry,,,0\n"));
  expect_refusal("summarize in.nc --regions rivers.geojson --region-name rivr -o other.csv", {"did you mean 'river'"});
}

TEST_F(Summarize, AGeoTiffHasABandForEachPeriodWhereGdalExpectsIt) {
  halocline("summarize in.nc --by month -o out.tif", 2);
  EXPECT_EQ(tool("gdallocationinfo -valonly -wgs84 out.tif 20 0"), "9\n1\n2\n32\n");
  EXPECT_EQ(tool("gdallocationinfo -valonly -wgs84 out_filled_share.tif 21 0"), "0\n1\n1\n1\n");
  EXPECT_THAT(halocline("info out.tif"), HasSubstr("4, from 2020-11-01T00:00:00 to 2021-02-01"));
}

}  // namespace
}  // namespace halocline::test
