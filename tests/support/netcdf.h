#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

/// Test files are made by ncgen and read by the netCDF library, apart from the product's own readers and writers.
namespace halocline::test {

/// `kind` is one of ncgen's, such as `nc4`, `nc3` or `nc5`.
void write_cdl(const std::filesystem::path& path, const std::string& cdl, const std::string& kind = "nc4");

/// In the file's order, without unpacking. The `_FillValue` becomes NaN.
std::vector<double> read_values(const std::filesystem::path& path, const std::string& variable);

/// What `ncdump -hs` prints.
std::string header_of(const std::filesystem::path& path);

/// Bit for bit, so that NaN equals NaN.
bool identical(const std::vector<double>& a, const std::vector<double>& b);

/// The share of the values of `truth` in an output's gaps that lie within its intervals.
double coverage(const std::filesystem::path& filled, const std::vector<double>& truth, const std::string& variable);

/// A daily cube from 2021-01-01 on, as the floats `name`, with pixels `step` degrees apart. NaN is a gap.
struct TestCube {
  int dates = 1;
  int rows = 1;
  int columns = 1;
  double first_day = 0;
  double step = 0.1;
  std::string name = "sst";

  /// `value` takes the day, and the place in tenths of a degree from the corner.
  [[nodiscard]] std::vector<double> values(const std::function<double(double day, double y, double x)>& value) const;
  void write(const std::filesystem::path& path,
             const std::function<double(double day, double y, double x)>& value) const;
};

/// As a CDL list, with `_` for NaN.
std::string cdl_list(const std::vector<double>& values);

}  // namespace halocline::test
