#include "support/netcdf.h"

#include <netcdf.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <format>
#include <fstream>
#include <functional>
#include <span>

#include "core/error.h"
#include "support/command.h"

namespace halocline::test {

void write_cdl(const std::filesystem::path& path, const std::string& cdl, const std::string& kind) {
  const std::string source = path.string() + ".cdl";
  std::ofstream(source) << "netcdf test {\n" << cdl << "\n}\n";
  const Outcome outcome = shell(std::format("ncgen -k {} -o {} {}", kind, quote(path), quote(source)));
  std::filesystem::remove(source);
  if (outcome.status != 0) fail("ncgen failed: {}", outcome.text);
}

std::vector<double> read_values(const std::filesystem::path& path, const std::string& variable) {
  const auto check = [&](int status) {
    if (status != NC_NOERR) fail("{}#{}: {}", path.string(), variable, nc_strerror(status));
  };
  int file = 0;
  int id = 0;
  int rank = 0;
  std::array<int, NC_MAX_VAR_DIMS> dimensions{};
  check(nc_open(path.c_str(), NC_NOWRITE, &file));
  check(nc_inq_varid(file, variable.c_str(), &id));
  check(nc_inq_var(file, id, nullptr, nullptr, &rank, dimensions.data(), nullptr));
  std::size_t size = 1;
  for (int axis = 0; axis < rank; ++axis) {
    std::size_t length = 0;
    check(nc_inq_dimlen(file, dimensions.at(axis), &length));
    size *= length;
  }
  std::vector<double> values(size);
  check(nc_get_var_double(file, id, values.data()));
  if (double fill = 0; nc_get_att_double(file, id, "_FillValue", &fill) == NC_NOERR) {
    for (double& value : values) value = value == fill || std::isnan(value) ? NAN : value;
  }
  check(nc_close(file));
  return values;
}

std::string header_of(const std::filesystem::path& path) { return shell("ncdump -hs " + quote(path)).text; }

bool identical(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

double coverage(const std::filesystem::path& filled, const std::vector<double>& truth, const std::string& variable) {
  const std::vector<double> lower = read_values(filled, variable + "_lower");
  const std::vector<double> upper = read_values(filled, variable + "_upper");
  const std::vector<double> flags = read_values(filled, variable + "_flag");
  double held = 0;
  double cells = 0;
  for (std::size_t cell = 0; cell < truth.size(); ++cell) {
    if (std::isnan(truth[cell]) || flags.at(cell) < 3) continue;
    cells += 1;
    held += lower[cell] <= truth[cell] && truth[cell] <= upper[cell] ? 1 : 0;
  }
  return held / cells;
}

std::vector<double> TestCube::values(const std::function<double(double, double, double)>& value) const {
  std::vector<double> all;
  for (int cell = 0; cell < dates * rows * columns; ++cell) {
    const int date = cell / (rows * columns);
    const int row = cell / columns % rows;
    all.push_back(
        static_cast<float>(value(first_day + date, (row + 0.5) * step * 10, ((cell % columns) + 0.5) * step * 10)));
  }
  return all;
}

void TestCube::write(const std::filesystem::path& path,
                     const std::function<double(double, double, double)>& value) const {
  const auto axis = [](int count, double first, double spacing) {
    std::vector<double> positions(count);
    for (int i = 0; i < count; ++i) positions[i] = first + (i * spacing);
    return cdl_list(positions);
  };
  write_cdl(path, std::format(R"(dimensions: time = {1}; lat = {2}; lon = {3};
    variables: double time(time); time:units = "days since 2021-01-01"; double lat(lat); lat:units = "degrees_north";
      double lon(lon); lon:units = "degrees_east"; float {0}(time, lat, lon); {0}:_FillValue = -999.f;
    data: time = {4}; lat = {5}; lon = {6}; {0} = {7};)",
                              name, dates, rows, columns, axis(dates, first_day, 1), axis(rows, 40 + (step / 2), step),
                              axis(columns, 10 + (step / 2), step), cdl_list(values(value))));
}

std::string cdl_list(const std::vector<double>& values) {
  std::string list;
  for (const double value : values)
    list += (list.empty() ? "" : ", ") + (std::isnan(value) ? "_" : std::format("{:#.17g}", value));
  return list;
}

}  // namespace halocline::test
