#include "support/cube_file.h"

#include <format>
#include <fstream>

#include "core/error.h"
#include "support/command.h"
#include "support/netcdf.h"

namespace halocline::test {

void CubeFile::write(const std::filesystem::path& path, const std::string& kind) const {
  std::vector<double> stored = values;
  const std::size_t pixels = lat.size() * lon.size();
  for (std::size_t cell = 0; transposed && cell < values.size(); ++cell) {
    const std::size_t pixel = cell % pixels;
    stored[cell - pixel + (pixel % lon.size() * lat.size()) + (pixel / lon.size())] = values[cell];
  }
  const auto if_timed = [&](const std::string& text) { return time.empty() ? "" : text; };
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  write_cdl(
      path,
      std::format(R"(dimensions: {} lat = {}; lon = {};
                           variables: {}
                             double lat(lat); lat:units = "degrees_north"; double lon(lon); lon:units = "degrees_east";
                             {} v({}{}); {}
                           data: {} lat = {}; lon = {}; v = {}; {})",
                  if_timed(std::format("time = {};", time.size())), lat.size(), lon.size(),
                  if_timed(std::format(R"(double time(time); time:units = "{}";)", time_units)), type,
                  if_timed("time, "), transposed ? "lon, lat" : "lat, lon", declarations,
                  if_timed("time = " + cdl_list(time) + ";"), cdl_list(lat), cdl_list(lon), cdl_list(stored), data),
      kind);
}

std::vector<double> ReadingTest::stacked(const std::string& arguments, const std::string& variable, int ranks) {
  halocline("stack -o out.nc " + arguments, ranks);
  return read_values("out.nc", variable);
}

void write_text(const std::filesystem::path& path, const std::string& text) { std::ofstream(path) << text; }

std::string tool(const std::string& command) {
  const Outcome outcome = shell(command);
  if (outcome.status != 0) fail("{} failed: {}", command, outcome.text);
  return outcome.text;
}

testing::Matcher<std::vector<double>> are(const std::vector<double>& expected) {
  std::vector<testing::Matcher<double>> numbers;
  numbers.reserve(expected.size());
  for (const double number : expected)
    numbers.push_back(testing::NanSensitiveDoubleNear(number, std::isnan(number) ? 0 : 1e-6 * std::abs(number)));
  return testing::ElementsAreArray(numbers);
}

}  // namespace halocline::test
