#include "io/output/tiff_writer.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/error.h"
#include "core/text.h"
#include "io/raster/geolocation.h"

namespace halocline::io {
namespace {

/// The step of an evenly spaced axis; otherwise 0.
double even_step(const std::vector<double>& axis) {
  if (axis.size() < 2) return 0;
  const double step = (axis.back() - axis.front()) / static_cast<double>(axis.size() - 1);
  for (std::size_t i = 0; i < axis.size(); ++i) {
    if (std::abs(axis[i] - axis.front() - (static_cast<double>(i) * step)) > step / 20) return 0;
  }
  return step;
}

Attributes get_texts(const Attributes& attributes) {
  Attributes texts;
  for (const Attribute& attribute : attributes.all()) {
    if (attribute.numbers.empty()) texts.set(attribute);
  }
  return texts;
}

}  // namespace

bool is_tiff_name(const std::filesystem::path& path) {
  const std::string ending = lowercase(path.extension().string());
  return ending == ".tif" || ending == ".tiff";
}

TiffWriter::TiffWriter(const StagedFile& file, const CubeLayout& layout, const Attributes& variable,
                       const Attributes& globals) {
  const Grid grid = layout.grid();
  const TimeAxis time = layout.time();
  const double y_step = even_step(grid.y);
  const double x_step = even_step(grid.x);
  TiffHeader header{.height = std::ssize(grid.y),
                    .width = std::ssize(grid.x),
                    .crs = get_crs(layout),
                    .attributes = get_texts(globals)};
  if (y_step == 0 || x_step == 0 || (header.crs.empty() && is_curvilinear(layout)))
    fail("cannot write {}: a GeoTIFF needs an evenly spaced grid; give --resolution, or write netCDF", file.name());
  // Map programs expect longitudes from -180.
  const double west = grid.x.front() - (x_step / 2) - (grid.geographic && grid.x.front() >= 180 ? 360 : 0);
  header.transform = {west, x_step, 0, grid.y.back() + (y_step / 2), 0, -y_step};
  for (const double day : time.days)
    header.bands.push_back({format_time(time.calendar, day).substr(0, 10), get_texts(variable)});
  tiff_ = gdal().create_tiff(file.path(), header, file.name());
}

void TiffWriter::write(Index date, std::vector<float> image) {
  const Index width = tiff_->header().width;
  for (auto low = image.begin(), high = image.end() - width; low < high; low += width, high -= width)
    std::swap_ranges(low, low + width, high);
  tiff_->write(date, image);
}

}  // namespace halocline::io
