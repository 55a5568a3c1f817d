#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <fstream>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Series : public CommandTest {
 protected:
  static void write_days() {
    CubeFile{.time = {3}, .values = {7, 8}}.write("days/a.nc");
    CubeFile{.time = {24}, .values = {3, kGap}, .time_units = "hours since 2021-01-01"}.write("days/deeper/b.nc",
                                                                                              "nc3");
    CubeFile{.time = {0}, .values = {1, 2}}.write("days/c.nc");
    write_text("days/a.nc.md5", "not an image");
  }
};

TEST_F(Series, FoldersGlobsAndListsGiveOneCubeWithItsMissingDate) {
  write_days();
  write_text("days/list.txt", "\xEF\xBB\xBF# mine\r\nc.nc\r\n\r\n\"a.nc\"\r\n days/deeper/b.nc ");
  for (const std::string inputs : {"days", "'days/*'", "@days/list.txt", "days/c.nc 'days/*.nc#v' days/deeper"}) {
    halocline("stack -o out.nc --var v " + inputs, inputs == "days" ? 3 : 1);
    EXPECT_THAT(read_values("out.nc", "time"), are({0, 1, 2, 3})) << inputs;
    EXPECT_THAT(read_values("out.nc", "v"), are({1, 2, 3, kGap, kGap, kGap, 7, 8})) << inputs;
  }
  halocline("stack days --time 2021-01-02/2021-01-03 -o out.nc");
  EXPECT_THAT(read_values("out.nc", "v"), are({3, kGap, kGap, kGap}));
  expect_refusal("stack days --time 2022 -o out.nc", {"no date", "2021-01-01 to 2021-01-04"});
  expect_refusal("stack days -o days/a.nc", {"also an input"});
  expect_refusal("stack 'days/*.tif' -o out.nc", {"no file matches"});
}

TEST_F(Series, TheTimeAxisOfOneCubeStaysAsItIs) {
  CubeFile{.time = {0, 1, 3}, .values = {1, 2, 3, 4, 5, 6}}.write("in.nc");
  halocline("stack in.nc -o out.nc");
  EXPECT_THAT(read_values("out.nc", "time"), are({0, 1, 3}));
}

TEST_F(Series, DatesComeFromAttributesOrNamesAndPeriodsMayNotMix) {
  CubeFile{.time = {},
           .declarations = R"(:time_coverage_start = "2021-03-01"; :time_coverage_end = "2021-03-31T23:59";)"}
      .write("in/x_20200101.nc");
  CubeFile{.time = {}}.write("in/A.20210101_20210131.L3m.MO.nc");
  halocline("stack in -o out.nc");
  EXPECT_THAT(read_values("out.nc", "time"), are({18628, 18659, 18687}));
  CubeFile{.time = {}}.write("A.20210401.L3m.DAY.nc");
  expect_refusal("stack in A.20210401.L3m.DAY.nc -o mixed.nc", {"mix periods", "L3m.DAY"});
  CubeFile{.time = {}}.write("undated.nc");
  expect_refusal("stack in undated.nc -o mixed.nc", {"undated.nc", "no date"});
}

TEST_F(Series, TwoFilesForOneDateAreNamedOrAveraged) {
  write_days();
  CubeFile{.time = {3}, .values = {9, kGap}}.write("days/again.nc");
  expect_refusal("stack days -o out.nc", {"days/a.nc", "days/again.nc", "--composite"}, 2);
  halocline("stack days --composite day -o out.nc", 2);
  EXPECT_THAT(read_values("out.nc", "v"), are({1, 2, 3, kGap, kGap, kGap, 8, 8}));
  halocline("stack days --composite 8day -o out.nc");
  EXPECT_THAT(read_values("out.nc", "v"), are({5, 5}));
}

TEST_F(Series, FilesThatDoNotBelongAreRefusedUnlessOutsideThePeriod) {
  CubeFile{.declarations = R"(v:units = "mg m^-3";)"}.write("b.nc");
  CubeFile{.time = {1}, .declarations = R"(v:units = "mg/m3";)"}.write("c.nc");
  CubeFile{.time = {2}, .declarations = R"(v:units = "K";)"}.write("kelvin.nc");
  CubeFile{.time = {9}, .lon = {20.5, 21.5}}.write("a_moved.nc");
  expect_refusal("stack b.nc kelvin.nc -o out.nc", {"b.nc", "kelvin.nc", "units"});
  expect_refusal("stack b.nc a_moved.nc --skip-bad-files -o out.nc", {"b.nc", "a_moved.nc", "grids"}, 2);
  halocline("stack *.nc --time 2021-01-01/2021-01-02 -o out.nc", 2);
  EXPECT_THAT(read_values("out.nc", "lon"), are({20, 21}));
}

TEST_F(Series, ABadFileIsNamedOrSkippedAndRecorded) {
  write_days();
  fs::resize_file("days/deeper/b.nc", fs::file_size("days/deeper/b.nc") - 4);
  expect_refusal("fill days -o out.nc", {"b.nc", "cut short", "--skip-bad-files"}, 2);
  write_text("days/0.nc", "<html>");
  EXPECT_THAT(halocline("stack days --skip-bad-files -o out.nc", 2), HasSubstr("skipping a file: days/0.nc"));
  EXPECT_THAT(header_of("out.nc"), HasSubstr(R"(halocline_skipped_files = "days/0.nc\ndays/deeper/b.nc")"));
  EXPECT_THAT(read_values("out.nc", "v"), are({1, 2, 7, 8}));
}

TEST_F(Series, ADamagedChunkCostsOnlyItsFile) {
  halocline("synth --shape 3,200,200 --missing 0.1 -o all.nc");
  const std::string first = halocline("info all.nc --json");
  fs::copy_file("all.nc", "bad.nc");
  std::fstream file("bad.nc", std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(static_cast<std::streamoff>(fs::file_size("bad.nc") * 9 / 10)) << std::string(500, 'x') << std::flush;
  halocline("stack all.nc bad.nc --skip-bad-files -o out.nc");
  EXPECT_EQ(halocline("info out.nc --json"), first);
}

TEST_F(Series, DeflatedFilesThatLookAlikeAreEachDecodedByTheirOwnAttributes) {
  const auto write = [](double day, const std::string& attributes, const std::vector<double>& lon = {20, 21}) {
    CubeFile{.time = {day}, .lon = lon, .values = {day, 9}, .declarations = attributes}.write(
        std::format("{}.nc", day));
  };
  const std::string deflated = "v:_DeflateLevel = 1; v:_ChunkSizes = 1, 1, 2;";
  write(0, deflated + "v:scale_factor = 2.f;");
  write(1, deflated);
  write(2, deflated + "v:scale_factor = 2.f;");
  write(3, deflated + "v:scale_factor = 2.f; v:missing_value = 9.f;");
  write(4, deflated + "v:scale_factor = 2.f;", {21, 20});
  write(5, "v:_ChunkSizes = 1, 1, 2; v:scale_factor = 2.f;");
  halocline("stack ?.nc -o out.nc");
  EXPECT_THAT(read_values("out.nc", "v"), are({0, 18, 1, 9, 4, 18, 6, kGap, 18, 8, 10, 18}));
  halocline("stack ?.nc --time 2021-01-02/2021-01-03 -o out.nc");
  EXPECT_THAT(read_values("out.nc", "v"), are({1, 9, 4, 18}));
}

TEST_F(Series, AnAbsurdHeaderIsRefusedAtOnce) {
  write_cdl("huge.nc",
            "dimensions: time = 1; y = 2000000; x = 2000000; variables: float v(time, y, x); v:_ChunkSizes = 1, 9, 9;");
  expect_refusal("stack huge.nc -o out.nc", {"huge.nc", "2000000 x 2000000"});
}

TEST_F(Series, ACubeSplitIntoDailyFilesOfEveryLayoutFillsAlike) {
  constexpr std::ptrdiff_t kRows = 24;
  constexpr std::ptrdiff_t kColumns = 30;
  halocline("synth --shape 12,24,30 --missing 0.5 -o made.nc");
  CubeFile cube{.time = {}, .lat = {}, .lon = {}, .values = read_values("made.nc", "chlor_a")};
  for (double& value : cube.values) value = std::round(value * 128) / 128;
  for (int date = 0; date < 12; ++date) cube.time.push_back(date);
  for (int y = 0; y < kRows; ++y) cube.lat.push_back(40 + (y / 8.0));
  for (int x = 0; x < kColumns; ++x) cube.lon.push_back(-2 + (x / 8.0));
  cube.write("clean.nc");

  for (int date = 0; date < 12; ++date) {
    CubeFile day = cube;
    day.time = {cube.time[date]};
    day.values.assign(cube.values.begin() + (date * kRows * kColumns),
                      cube.values.begin() + ((date + 1) * kRows * kColumns));
    day.transposed = date % 2 == 1;
    if (date % 3 == 1) {
      for (std::vector<double>* numbers : {&day.values, &day.lat, &day.lon}) std::ranges::reverse(*numbers);
    } else if (date % 3 == 2) {
      // Sorted from 0 to 360, so that Greenwich splits the region.
      for (double& longitude : day.lon) longitude += longitude < 0 ? 360 : 0;
      std::ranges::rotate(day.lon, day.lon.begin() + 16);
      for (auto row = day.values.begin(); row != day.values.end(); row += kColumns)
        std::rotate(row, row + 16, row + kColumns);
    }
    if (date % 4 == 3) {
      for (double& value : day.values) value = (value - 100) * 128;
      day.type = "short";
      day.declarations = "v:scale_factor = 0.0078125f; v:add_offset = 100.f; v:_FillValue = -32768s;";
    } else {
      day.declarations += "v:_DeflateLevel = 1; v:_Shuffle = \"true\"; v:_ChunkSizes = 1, 7, 11;";
    }
    day.write(std::format("days/{:02}.nc", date * 5 % 12));
  }
  const std::string quick = " --set trees=8 --set rows=3000";
  halocline("fill clean.nc -o a.nc" + quick);
  for (const int ranks : {1, 3}) {
    halocline("fill days -o b.nc" + quick, ranks);
    EXPECT_TRUE(identical(read_values("a.nc", "v"), read_values("b.nc", "v"))) << ranks;
  }
}

}  // namespace
}  // namespace halocline::test
