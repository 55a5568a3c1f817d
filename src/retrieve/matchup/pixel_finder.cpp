#include "retrieve/matchup/pixel_finder.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "core/error.h"
#include "core/parallel.h"
#include "io/fs/file_list.h"
#include "io/raster/geolocation.h"
#include "io/raster/raster_file.h"

namespace halocline {
namespace {

/// A grid whose latitudes and longitudes are given pixel by pixel.
struct CurvedGrid {
  /// Squared, in degrees of latitude. Infinite for a pixel without a place.
  [[nodiscard]] double distance(Index pixel, double latitude, double longitude) const {
    const double east = std::remainder(centres.x[pixel] - longitude, 360) * std::cos(latitude * std::numbers::pi / 180);
    return std::fmin(HUGE_VAL, (east * east) + std::pow(centres.y[pixel] - latitude, 2));
  }

  /// Searches a lattice over the whole grid, then finer ones around the best so far.
  [[nodiscard]] Index nearest(double latitude, double longitude) const {
    Index best = 0;
    double least = HUGE_VAL;
    const auto search = [&](const Box& part, Index step) {
      const Index start = best;
      for (Index y = part.y0; y < part.y1; y += step) {
        for (Index x = part.x0; x < part.x1; x += step) {
          const double found = distance(box.pixel_at(y, x), latitude, longitude);
          if (found < least) best = box.pixel_at(y, x);
          least = std::min(least, found);
        }
      }
      return best != start;
    };
    Index step = 1 + (std::max(box.height(), box.width()) / 16);
    search(box, step);
    while (step > 0) {
      if (!search(around(best, step), step)) step /= 2;
    }
    // Beyond the edge, the nearest centre is further away than its own corners are.
    double diagonal = 0;
    const Box near = around(best, 1);
    for (const Index corner : {box.pixel_at(near.y0, near.x0), box.pixel_at(near.y1 - 1, near.x1 - 1),
                               box.pixel_at(near.y0, near.x1 - 1), box.pixel_at(near.y1 - 1, near.x0)}) {
      const double length = distance(corner, centres.y[best], centres.x[best]);
      if (std::isfinite(length)) diagonal = std::max(diagonal, length);
    }
    return least <= 0.26 * diagonal ? best : -1;
  }

  [[nodiscard]] Box around(Index pixel, Index reach) const {
    return Box{box.get_y(pixel), box.get_y(pixel) + 1, box.get_x(pixel), box.get_x(pixel) + 1}.grown(reach).intersect(
        box);
  }

  Box box;
  io::Points centres;
};

/// The least and the greatest coordinate that are needed. Empty if no position is on the axis.
std::vector<double> needed_part(const std::vector<double>& axis, std::span<const double> positions, Index margin,
                                bool longitudes) {
  std::vector<Index> indices = nearest_indices(axis, positions, longitudes);
  std::erase(indices, -1);
  if (indices.empty() || axis.size() < 2) return {};
  const auto [first, last] = std::ranges::minmax(indices);
  const double reach =
      (static_cast<double>(margin) + 1.25) * (axis.back() - axis.front()) / static_cast<double>(axis.size() - 1);
  return {std::min(axis[first] - reach, axis[std::max<Index>(0, first - margin - 1)]),
          std::max(axis[last] + reach, axis[std::min(std::ssize(axis) - 1, last + margin + 1)])};
}

}  // namespace

std::vector<Index> pixels_at(const io::RasterHeader& header, const io::Points& degrees) {
  const std::string crs = io::get_crs(header.layout);
  const Box box = header.box();
  std::vector<Index> pixels(degrees.x.size());
  if (crs != io::kLonLat && io::is_curvilinear(header.layout)) {
    const CurvedGrid grid{box, io::compute_centres(header.layout, box, io::kLonLat)};
    parallel_for(std::ssize(pixels), [&](Index i) { pixels[i] = grid.nearest(degrees.y[i], degrees.x[i]); }, 64);
    return pixels;
  }
  if (crs.empty()) fail("{} does not say where on the Earth its pixels are; give it coordinates", header.file);
  io::Points points = degrees;
  if (crs != io::kLonLat) io::gdal().transform(io::kLonLat, crs, points);
  const Grid grid = header.layout.grid();
  const std::vector<Index> rows = nearest_indices(grid.y, points.y, false);
  const std::vector<Index> columns = nearest_indices(grid.x, points.x, crs == io::kLonLat);
  std::ranges::transform(rows, columns, pixels.begin(),
                         [&](Index y, Index x) { return y < 0 || x < 0 ? -1 : box.pixel_at(y, x); });
  return pixels;
}

void crop_to(std::span<const double> latitudes, std::span<const double> longitudes, Index margin,
             io::CubeRequest& request) {
  // Averaged cells start at the box's corner, and a bad file may be the first.
  if (request.resolution || request.box || request.skip_bad_files) return;
  const io::VariablePath first = io::list_files(std::span(request.inputs).first(1), request.variable).front();
  const io::RasterFile file(first.file);
  const io::CubeLayout layout = file.data(first.variable, request.depth, false)->header().layout;
  const Grid grid = layout.grid();
  if (!grid.geographic || grid.box().area() < 100000 || io::get_crs(layout) != io::kLonLat) return;
  const std::vector<double> y = needed_part(grid.y, latitudes, margin, false);
  const std::vector<double> x = needed_part(grid.x, longitudes, margin, true);
  if (y.empty() || x.empty() || x[1] - x[0] > 300) return;
  request.box = {x[0], std::max(-90.0, y[0]), x[1], std::min(90.0, y[1])};
}

}  // namespace halocline
