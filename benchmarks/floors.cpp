// The least time that three phases of a fill could take on one thread: inflating its input, passing the filters' fields
// through memory once, and deflating its output. usage: floors INPUT.nc OUTPUT.nc, both of `chlor_a`

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <print>
#include <span>
#include <string>
#include <vector>

#include "fill/cloudboost/cloud_features.h"
#include "io/fs/deflate.h"
#include "io/fs/inflate.h"
#include "io/netcdf/cf_variables.h"
#include "io/raster/raster_file.h"

namespace halocline {
namespace {

double compute_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct Codec {
  double deflating = 0;
  double inflating = 0;
  Index cells = 0;

  void add(const io::RasterFile& file, const std::string& name) {
    const io::Variable& variable = *file.variables().find(name);
    const Index width = io::get_size(variable.type.value_or(io::NumberType::float32));
    const Index rows = variable.dimensions[1].length;
    const Index columns = variable.dimensions[2].length;
    std::vector<std::byte> image(rows * columns * width);
    for (Index date = 0; date < variable.dimensions[0].length; ++date) {
      file.netcdf().read(variable, std::vector<Index>{date, 0, 0}, std::vector<Index>{1, rows, columns}, image);
      std::vector<std::byte> deflated;
      deflating += compute_seconds([&] { deflated = io::shuffle_and_deflate(image, width, 1); });
      inflating += compute_seconds([&] { io::inflate_and_unshuffle(deflated, width, image); });
      cells += rows * columns;
    }
  }
};

/// Bytes a second, read and written, past the caches.
double bandwidth() {
  std::vector<float> from(Index{1} << 26, 1);
  std::vector<float> to(from.size(), 2);
  const double seconds = compute_seconds([&] { std::ranges::copy(from, to.begin()); });
  return 2 * to.back() * static_cast<double>(std::span(to).size_bytes()) / seconds;
}

void report(const char* input, const char* output) {
  Codec read;
  read.add(io::RasterFile(input), "chlor_a");
  Codec written;
  for (const std::string ending : {"", "_lower", "_upper", "_flag"})
    written.add(io::RasterFile(output), "chlor_a" + ending);
  const Index traffic = 2 * read.cells * cloud_features().needs.cell_bytes;
  const double rate = bandwidth();
  std::println("inflating {:.2f} s; one pass of the filters {:.2f} s, at {:.0f} GB/s; deflating {:.2f} s",
               read.inflating, static_cast<double>(traffic) / rate, rate / 1e9, written.deflating);
}

}  // namespace
}  // namespace halocline

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  halocline::report(arguments[1], arguments[2]);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
