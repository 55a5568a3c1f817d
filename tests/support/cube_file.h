#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "support/command.h"

namespace halocline::test {

constexpr double kGap = NAN;

/// A small netCDF cube of the variable `v`.
struct CubeFile {
  /// Empty for an image without a time axis.
  std::vector<double> time = {0};
  std::vector<double> lat = {10};
  std::vector<double> lon = {20, 21};
  /// By time, latitude and longitude.
  std::vector<double> values = {1, 2};
  std::string time_units = "days since 2021-01-01";
  std::string type = "float";
  /// More CDL, for the sections of variables and of data.
  std::string declarations = "v:_FillValue = -999.f;";
  std::string data;
  /// Stores longitude before latitude.
  bool transposed = false;

  void write(const std::filesystem::path& path, const std::string& kind = "nc4") const;
};

/// For tests of how inputs are read.
class ReadingTest : public CommandTest {
 protected:
  /// Stacks into out.nc, and reads a variable of that.
  static std::vector<double> stacked(const std::string& arguments, const std::string& variable = "v", int ranks = 1);
};

void write_text(const std::filesystem::path& path, const std::string& text);

/// Runs a tool such as ogr2ogr, and throws unless it succeeds. Returns what it printed.
std::string tool(const std::string& command);

/// Matches numbers to a float's precision, and NaN with NaN.
testing::Matcher<std::vector<double>> are(const std::vector<double>& expected);

}  // namespace halocline::test
