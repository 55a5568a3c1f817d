#include <filesystem>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;

class Quality : public ReadingTest {
 protected:
  static void write_row(const std::string& declarations, const std::string& data) {
    CubeFile{.lon = {1, 2, 3, 4}, .values = {1, 2, 3, 4}, .declarations = declarations, .data = data}.write("in.nc");
  }
  /// Two lines of three pixels. The first two columns share a cell of one degree, west of the dateline.
  static std::string scene(const std::string& latitude = "latitude", const std::string& longitude = "longitude") {
    return std::format(R"(float {0}(lines, pixels); float {1}(lines, pixels);
      data: {0} = 5.2, 5.3, 5.4, 5.6, 5.7, _; {1} = 179.2, 179.7, -179.8, 179.1, 179.6, -179.9;)",
                       latitude, longitude);
  }
  static constexpr const char* kLines = "dimensions: lines = 2; pixels = 3; variables: ";
};

TEST_F(Quality, AdvisedFlagsApplyByDefaultAndCanBeEdited) {
  write_row(R"(int l2_flags(time, lat, lon); l2_flags:flag_masks = 2, 8, 2048, -2147483648;
               l2_flags:flag_meanings = "LAND HIGLINT TURBIDW LAST";)",
            "l2_flags = 0, 8, 2048, -2147483648;");
  EXPECT_THAT(halocline("stack in.nc -o out.nc"), HasSubstr("HIGLINT removed 1 values"));
  EXPECT_THAT(read_values("out.nc", "v"), are({1, kGap, 3, 4}));
  EXPECT_THAT(stacked("in.nc --reject-flags -HIGLINT,+turbidw"), are({1, 2, kGap, 4}));
  EXPECT_THAT(stacked("in.nc --reject-flags LAST"), are({1, 2, 3, kGap}));
  EXPECT_THAT(stacked("in.nc --reject-flags none"), are({1, 2, 3, 4}));
  EXPECT_THAT(halocline("info in.nc --json"), HasSubstr(R"("valid_cells": 4)"));
  expect_refusal("stack in.nc --reject-flags HIGHGLINT -o other.nc", {"did you mean 'HIGLINT'"});
  expect_refusal("stack in.nc --min-quality 4 -o other.nc", {"in.nc", "--min-quality"});
}

TEST_F(Quality, LevelsRiseInGhrsstAndFallAtNasa) {
  write_row("byte quality_level(time, lat, lon);", "quality_level = 1, 2, 4, 5;");
  EXPECT_THAT(stacked("in.nc"), are({kGap, 2, 3, 4}));
  EXPECT_THAT(stacked("in.nc --min-quality 5"), are({kGap, kGap, kGap, 4}));
  write_row("byte qual_v(lat, lon);", "qual_v = 3, 2, 1, 0;");
  EXPECT_THAT(stacked("in.nc"), are({kGap, 2, 3, 4}));
  EXPECT_THAT(stacked("in.nc --min-quality 4"), are({kGap, kGap, 3, 4}));
}

TEST_F(Quality, TheProductsIceIsFlaggedAndEmptyAlsoAfterAStack) {
  write_row("byte sea_ice_fraction(time, lat, lon); sea_ice_fraction:scale_factor = 0.01f;",
            "sea_ice_fraction = 0, 14, 15, 100;");
  EXPECT_THAT(stacked("in.nc --ice none"), are({1, 2, 3, 4}));
  EXPECT_THAT(stacked("in.nc"), are({1, 2, kGap, kGap}));
  halocline("stack out.nc -o again.nc");
  EXPECT_THAT(read_values("again.nc", "v_flag"), are({2, 2, 1, 1}));
}

TEST_F(Quality, IceFromAnotherProductIsMatchedByPlaceAndDate) {
  CubeFile{.time = {0.5, 1.5}, .lon = {1, 2, 3}, .values = {1, 2, kGap, 4, 5, 6}}.write("in.nc");
  CubeFile{.time = {1, 0}, .lon = {0.7, 2.7}, .values = {90, 10, 0, 60}, .declarations = R"(v:units = "%";)"}.write(
      "ice.nc");
  for (const int ranks : {1, 2}) {
    EXPECT_THAT(stacked("in.nc --ice ice.nc#v", "v", ranks), are({1, kGap, kGap, kGap, 5, 6}));
    EXPECT_THAT(read_values("out.nc", "v_flag"), are({2, 1, 1, 1, 2, 2}));
  }
  CubeFile{.time = {300}}.write("later.nc");
  expect_refusal("stack in.nc --ice later.nc -o other.nc", {"later.nc", "no date near"});
}

TEST_F(Quality, NasaSwathsOfOneDayAreBinnedTogetherAcrossTheDateline) {
  for (const auto& [hour, values] : {std::pair{"01", "1, 2, 3, 4, 50, 60"}, {"03", "5, _, 7, _, _, _"}}) {
    write_cdl(std::format("{}.nc", hour), std::format(R"(
      dimensions: lines = 2; pixels = 3; :time_coverage_start = "2021-01-02T{}:30:00Z";
      group: scan_line_attributes {{ variables: int day(lines); data: day = 2, 2; }}
      group: geophysical_data {{ variables: float v(lines, pixels); int l2_flags(lines, pixels);
        l2_flags:flag_masks = 512; l2_flags:flag_meanings = "CLDICE"; data: v = {}; l2_flags = 0, 0, 0, 0, 512, 0; }}
      group: navigation_data {{ variables: {} }})",
                                                      hour, values, scene()));
  }
  EXPECT_THAT(stacked("0?.nc --resolution 1", "v", 2), are({3, 5}));
  EXPECT_THAT(read_values("out.nc", "lon"), are({179.5, 180.5}));
  EXPECT_THAT(read_values("out.nc", "time"), are({18629}));
  EXPECT_THAT(stacked("0?.nc --resolution 1 --composite none --bbox -180,5,-179,6"), are({3, 7}));
}

TEST_F(Quality, AnOlciFolderGivesLinearChlorophyllScreenedByItsWideFlags) {
  const std::string product = "all/S3A_OL_2_WFR____20210304T151617_x.SEN3/";
  std::filesystem::create_directories(product);
  write_cdl(product + "geo_coordinates.nc", kLines + scene());
  write_cdl(product + "chl_oc4me.nc",
            std::string(kLines) + R"cdl(ubyte CHL_OC4ME(lines, pixels); CHL_OC4ME:scale_factor = 0.5f;
    CHL_OC4ME:add_offset = -1.f; CHL_OC4ME:units = "lg(re mg.m-3)"; data: CHL_OC4ME = 2, 4, 0, 6, 6, 6;)cdl");
  write_cdl(product + "wqsf.nc",
            std::string(kLines) + R"(uint64 WQSF(lines, pixels); WQSF:flag_meanings = "INVALID OTHER";
    WQSF:flag_masks = 1ULL, 36028797018963968ULL; data: WQSF = 0ULL, 36028797018963968ULL, 0ULL, 36028797018963969ULL, 1ULL, 0ULL;)");
  EXPECT_THAT(stacked("all --resolution 1", "CHL_OC4ME"), are({5.5, 0.1}));
  EXPECT_THAT(header_of("out.nc"), HasSubstr(R"(units = "mg.m-3")"));
  EXPECT_THAT(read_values("out.nc", "time"), are({18690}));
}

TEST_F(Quality, AcoliteAndGociScenesAreBinned) {
  write_cdl("acolite.nc",
            std::string(kLines) +
                R"(float chl_oc3(lines, pixels); int l2_flags(lines, pixels); :isodate = "2021-03-04T15:16:17.5";)" +
                scene("lat", "lon") + "chl_oc3 = 1, 2, 3, NaN, 6, 9; l2_flags = 0, 0, 0, 0, 2, 0;");
  EXPECT_THAT(stacked("acolite.nc --resolution 1 --reject-flags CIRRUS", "chl_oc3"), are({1.5, 3}));

  std::filesystem::create_directory("goci");
  const auto write_goci = [](const std::string& name, const std::string& kind, const std::string& values) {
    write_cdl("goci/COMS_GOCI_" + name + ".he5",
              std::format(R"(group: HDFEOS {{ dimensions: phony_dim_0 = 2; phony_dim_1 = 2;
      variables: float {0}\ Image\ Pixel\ Values(phony_dim_0, phony_dim_1); data: {0}\ Image\ Pixel\ Values = {1}; }})",
                          kind, values));
  };
  write_goci("L2A_GA_20210304031644.CHL", "CHL", "1, 2, -999, 4");
  write_goci("L2P_GA_20110524031644.LAT", "Latitude", "35.7, 35.7, 35.2, 35.2");
  write_goci("L2P_GA_20110524031644.LON", "Longitude", "128.5, 129.5, 128.5, 129.5");
  EXPECT_THAT(stacked("goci --resolution 1", "CHL"), are({1, 3}));
  EXPECT_THAT(read_values("out.nc", "time"), are({18690}));
}

}  // namespace
}  // namespace halocline::test
