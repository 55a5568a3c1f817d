// Grids that are too large for a rank to hold whole, and so pass through in bands.

#include <gmock/gmock.h>

#include <cmath>
#include <format>
#include <fstream>
#include <string>
#include <vector>

#include "support/cube_file.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

using WideGrids = ReadingTest;

TEST_F(WideGrids, CoordinatesOfEveryPixelAreCutAndMaskedInAnyOrder) {
  constexpr int kRows = 320;
  constexpr int kColumns = 450;
  // The rows descend, and the longitudes are stored by column.
  const auto latitude = [](int row, int column) { return 30 + (row / 64.0) + (column / 65536.0); };
  const auto longitude = [](int row, int column) { return (column / 64.0) + (row / 65536.0); };
  const auto listed = [](int rows, int columns, const auto& value) {
    std::vector<double> values;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) values.push_back(value(row, column));
    }
    return values;
  };
  write_cdl("in.nc",
            std::format(R"(dimensions: y = {}; x = {};
    variables: int y(y); double lat(y, x); double lon(x, y); byte v(y, x); data: y = {}; lat = {}; lon = {}; v = {};)",
                        kRows, kColumns, cdl_list(listed(kRows, 1, [](int row, int) { return -row; })),
                        cdl_list(listed(kRows, kColumns, latitude)),
                        cdl_list(listed(kColumns, kRows, [&](int column, int row) { return longitude(row, column); })),
                        cdl_list(std::vector<double>(std::size_t{kRows} * kColumns, 1))));
  write_text(
      "m.geojson",
      R"({"type": "Polygon", "coordinates": [[[2.01, 31.01], [9, 31.01], [9, 40], [2.01, 40], [2.01, 31.01]]]})");

  // This leaves out the first 3 rows and the first 2 columns.
  const std::vector<double> values = stacked("in.nc --bbox 0.03,30.04,20,50 --mask m.geojson", "v", 3);
  EXPECT_TRUE(identical(read_values("out.nc", "lat"), listed(kRows - 3, kColumns - 2, [&](int row, int column) {
                          return latitude(row + 3, column + 2);
                        })));
  EXPECT_TRUE(identical(read_values("out.nc", "lon"), listed(kColumns - 2, kRows - 3, [&](int column, int row) {
                          return longitude(row + 3, column + 2);
                        })));
  EXPECT_TRUE(identical(values, listed(kRows - 3, kColumns - 2, [&](int row, int column) {
                          return latitude(row + 3, column + 2) > 31.01 && longitude(row + 3, column + 2) > 2.01 ? 1
                                                                                                                : kGap;
                        })));
}

TEST_F(WideGrids, TheDineofCommandKeepsEveryObservationInItsPlace) {
  halocline("synth --shape 3,600,900 --water 0.4 --missing 0.3 -o in.nc");
  std::ofstream("dineof.init")
      << "data = ['in.nc#chlor_a']\nmask = ['in.nc#mask']\nalpha = 0\nneini = 1\nnev = 1\nnitemax = 2\n"
         "toliter = 1\nrec = 0\neof = 0\nnorm = 0\nOutput = '.'\nresults = ['out.nc#v']\nseed = 1\n";
  halocline("dineof dineof.init", 3);
  const std::vector<double> given = read_values("in.nc", "chlor_a");
  const std::vector<double> water = read_values("in.nc", "mask");
  const std::vector<double> filled = read_values("out.nc", "v");
  ASSERT_EQ(filled.size(), given.size());
  for (std::size_t cell = 0; cell < given.size(); ++cell) {
    ASSERT_EQ(std::isnan(filled[cell]), water[cell % water.size()] == 0) << cell;
    ASSERT_TRUE(std::isnan(given[cell]) || filled[cell] == given[cell]) << cell;
  }
}

}  // namespace
}  // namespace halocline::test
