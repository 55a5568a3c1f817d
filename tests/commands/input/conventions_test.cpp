#include <filesystem>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;

class Conventions : public ReadingTest {
 protected:
  static std::vector<double> decoded(const std::string& type, const std::string& attributes,
                                     const std::vector<double>& stored, const std::string& options = "") {
    CubeFile{.lon = {1, 2, 3, 4}, .values = stored, .type = type, .declarations = attributes}.write("in.nc", "nc3");
    return stacked("in.nc " + options);
  }
};

TEST_F(Conventions, StoredNumbersAreTestedAndThenUnpacked) {
  const std::string packed = "v:scale_factor = 0.5f; v:add_offset = 10.f;";
  EXPECT_THAT(decoded("short", packed + "v:_FillValue = -9s; v:missing_value = 7s, 8s;", {-9, 7, 8, 2}),
              are({kGap, kGap, kGap, 11}));
  EXPECT_THAT(decoded("short", packed + "v:valid_range = 0s, 4s;", {-1, 0, 4, 5}), are({kGap, 10, 12, kGap}));
  EXPECT_THAT(decoded("short", packed + "v:valid_range = 10.f, 11.f;", {-1, 0, 2, 3}), are({kGap, 10, 11, kGap}));
  EXPECT_THAT(decoded("byte", R"(v:_Unsigned = "true"; v:_FillValue = -1b;)", {-1, -2, 0, 127}),
              are({kGap, 254, 0, 127}));
  EXPECT_THAT(decoded("float", "", {kGap, 1, 2, 3}), are({kGap, 1, 2, 3}));
  EXPECT_THAT(decoded("short", packed, {-1, 0, 2, 3}, "--valid-range 9.75,11.4"), are({kGap, 10, 11, kGap}));
}

TEST_F(Conventions, AnOutputKeepsTheAxisOrderAndDirection) {
  write_cdl("in.nc", R"(
    dimensions: a = 2; b = 3; c = 2;
    variables: float a(a); a:units = "degree_E"; float b(b); b:standard_name = "latitude"; b:units = "degrees";
      int c(c); c:units = "hours since 2000-1-1"; c:calendar = "noleap";
    data: a = 5, 6; b = 3, 2, 1; c = 0, 24;
    group: inner { variables: float v(a, b, c); data: v = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12; })");
  EXPECT_THAT(stacked("in.nc --bbox 6,1.5,7,3 --time 2000-01-02"), are({8, 10}));
  EXPECT_THAT(read_values("out.nc", "b"), are({3, 2}));
  EXPECT_THAT(header_of("out.nc"), testing::AllOf(HasSubstr("v(a, b, c)"), HasSubstr("noleap")));
  expect_refusal("stack in.nc --bbox 1.5,6,3,7 -o other.nc", {"no pixel", "W,S,E,N"});
}

TEST_F(Conventions, ABoxMayCrossTheDatelineOrGreenwich) {
  CubeFile{.lon = {-180, -90, 0, 90, 180}, .values = {1, 2, 3, 4, 1}}.write("signed.nc");
  EXPECT_THAT(stacked("signed.nc --bbox 80,0,-80,20", "v", 2), are({4, 1, 2}));
  EXPECT_THAT(read_values("out.nc", "lon"), are({90, 180, 270}));
  CubeFile{.lon = {0, 90, 180, 270}, .values = {3, 4, 1, 2}}.write("eastward.nc");
  EXPECT_THAT(stacked("eastward.nc --bbox 80,0,-80,20"), are({4, 1, 2}));
  EXPECT_THAT(stacked("eastward.nc --bbox -100,0,100,20"), are({2, 3, 4}));
  EXPECT_THAT(read_values("out.nc", "lon"), are({-90, 0, 90}));
}

TEST_F(Conventions, DepthIsTheShallowestTheNearestOrTheDeepestWithAValue) {
  write_cdl("in.nc", R"(
    dimensions: z = 3; lat = 1; lon = 3;
    variables: float z(z); z:positive = "up"; float v(z, lat, lon);
    data: z = -50, -10, -1; v = 7, _, _, 4, 5, _, 1, 2, 3;)");
  EXPECT_THAT(stacked("in.nc"), are({1, 2, 3}));
  EXPECT_THAT(stacked("in.nc --depth 12"), are({4, 5, kGap}));
  EXPECT_THAT(stacked("in.nc --depth bottom"), are({7, 5, 3}));
  expect_refusal("stack in.nc --depth 500 -o other.nc", {"no level near 500"});
  CubeFile{}.write("surface.nc");
  expect_refusal("stack surface.nc --depth 10 -o other.nc", {"no depth axis"});
}

TEST_F(Conventions, ResolutionAveragesFinerPixelsAndRepeatsCoarserOnes) {
  CubeFile{.lat = {0.5, 1.5}, .lon = {0.5, 1.5, 2.5, 3.5}, .values = {1, 2, 3, kGap, 5, 6, 7, 8}}.write("in.nc");
  EXPECT_THAT(stacked("in.nc --resolution 2"), are({3.5, 6}));
  EXPECT_THAT(read_values("out.nc", "lon"), are({1, 3}));
  EXPECT_THAT(stacked("in.nc --bbox 0,0,2,2 --resolution 0.5"), are({1, 1, 2, 2, 1, 1, 2, 2, 5, 5, 6, 6, 5, 5, 6, 6}));
}

TEST_F(Conventions, AGeoTiffSeriesKeepsItsProjectionAndTakesANameUnitsAndRange) {
  write_text("grid.asc", "ncols 3\nnrows 2\nxllcorner 499000\nyllcorner 4000000\ncellsize 1000\n1 2 255\n4 250 6\n");
  tool("gdal_translate -ot Byte -a_nodata 255 -a_srs EPSG:32618 grid.asc ci_2021-03-04.tif");
  std::filesystem::copy_file("ci_2021-03-04.tif", "ci_2021-03-05.tif");
  EXPECT_THAT(stacked("*.tif --name ci --units 1 --valid-range 1,249", "ci"),
              are({1, 2, kGap, 4, kGap, 6, 1, 2, kGap, 4, kGap, 6}));
  EXPECT_THAT(read_values("out.nc", "y"), are({4001500, 4000500}));
  EXPECT_THAT(header_of("out.nc"), testing::AllOf(HasSubstr("ci:grid_mapping"), HasSubstr("transverse_mercator")));
  // The zone's central meridian, 75 W, is at 500 km.
  std::filesystem::rename("out.nc", "utm.nc");
  EXPECT_THAT(stacked("utm.nc --bbox -75.1,36,-75,36.3 --time 2021-03-05", "ci"), are({1, 4}));
  std::filesystem::resize_file("ci_2021-03-05.tif", std::filesystem::file_size("ci_2021-03-05.tif") - 2);
  expect_refusal("stack *.tif -o other.nc", {"ci_2021-03-05.tif", "cut short"});
}

TEST_F(Conventions, PolygonsMaskInAnyFormatAndCoordinateSystemWithTheirHoles) {
  CubeFile{.lat = {36, 37, 38}, .lon = {283, 284, 285, 286}, .values = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}}.write(
      "in.nc");
  write_text("bay.geojson", R"({"type": "Polygon", "coordinates": [
    [[-77.5, 35.5], [-74.5, 35.5], [-74.5, 38.5], [-77.5, 38.5], [-77.5, 35.5]],
    [[-76.5, 36.5], [-75.5, 36.5], [-75.5, 37.5], [-76.5, 37.5], [-76.5, 36.5]]]})");
  // The shapefile is on NAD83, whose datum grids PROJ looks for in vain.
  tool("ogr2ogr -t_srs EPSG:32618 utm.shp bay.geojson && ogr2ogr -a_srs EPSG:26918 bay.shp utm.shp");
  tool("ogr2ogr -t_srs EPSG:3857 bay.gpkg bay.geojson");
  tool("gdal_rasterize -q -burn 1 -ot Byte -tr 9000 9000 bay.shp bay.tif");
  for (const std::string mask : {"bay.geojson", "bay.shp", "bay.gpkg", "bay.tif"}) {
    EXPECT_THAT(stacked("in.nc --mask " + mask, "v", mask == "bay.shp" ? 2 : 1),
                are({1, 2, 3, kGap, 5, kGap, 7, kGap, 9, 10, 11, kGap}))
        << mask;
  }
  CubeFile{}.write("elsewhere.nc");
  expect_refusal("fill elsewhere.nc --mask bay.shp -o other.nc", {"bay.shp", "no water"});
  write_text("point.geojson", R"({"type": "Point", "coordinates": [-76, 37]})");
  expect_refusal("fill in.nc --mask point.geojson -o other.nc", {"point.geojson", "no polygon"});
}

TEST_F(Conventions, ACurvilinearGridIsCutAndMaskedByItsOwnCoordinates) {
  write_cdl("in.nc", R"(
    dimensions: j = 2; i = 3;
    variables: float lat(j, i); float lon(j, i); float v(j, i);
    data: lat = 0, 1, 2, 5, 6, 7; lon = 179, -179, -177, 178, 180, -178; v = 1, 2, 3, 4, 5, 6;)");
  EXPECT_THAT(stacked("in.nc --bbox 179.5,0,-170,9"), are({2, 3, 5, 6}));
  EXPECT_THAT(read_values("out.nc", "lat"), are({1, 2, 6, 7}));
  write_text("m.geojson",
             R"({"type": "Polygon", "coordinates": [[[170, -1], [181.5, -1], [181.5, 5.5], [170, 5.5], [170, -1]]]})");
  EXPECT_THAT(stacked("in.nc --mask m.geojson"), are({1, 2, kGap, 4, kGap, kGap}));
}

TEST_F(Conventions, ARasterMaskIsReadByItsMeaningsOrItsValues) {
  CubeFile{}.write("in.nc");
  CubeFile mask{.time = {}, .lon = {-340, -339}, .values = {2, 1}, .type = "byte", .declarations = ""};
  mask.write("codes.nc");
  expect_refusal("stack in.nc --mask codes.nc -o out.nc", {"codes.nc", "--mask-values"});
  EXPECT_THAT(stacked("in.nc --mask codes.nc --mask-values 2"), are({1, kGap}));
  mask.declarations = R"(v:flag_masks = 1b, 2b; v:flag_meanings = "water land";)";
  mask.write("named.nc");
  EXPECT_THAT(stacked("in.nc --mask named.nc"), are({kGap, 2}));
}

}  // namespace
}  // namespace halocline::test
