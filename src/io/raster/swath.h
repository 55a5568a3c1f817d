#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/raster/raster_file.h"

namespace halocline::io {

/// Whether a file says that it holds a Level-2 scene.
bool is_level_2(const RasterFile& file);

/// The other files of the same scene: OLCI's flags and coordinates, or GOCI's coordinates.
std::vector<std::unique_ptr<RasterFile>> open_siblings(const RasterFile& file);

/// The area that some points cover, which may span the dateline.
struct Footprint {
  /// With longitudes from -180 and from 0.
  Bounds about_greenwich = Bounds::none();
  Bounds about_dateline = Bounds::none();

  void include(double latitude, double longitude);
  void include(const Footprint& other);
  /// The narrower of the two.
  [[nodiscard]] Bounds bounds() const;
};

/// The latitude and longitude of each pixel of an image that is not on a grid.
class Swath {
 public:
  /// Empty if the files have none for an image of this shape. They must outlive the result.
  static std::optional<Swath> find(std::span<const RasterFile* const> files, const Box& image);

  /// Row by row. NaN where a pixel has no place.
  [[nodiscard]] Points centres(const Box& box) const;
  [[nodiscard]] Footprint footprint() const;
  /// A round number of degrees, no less than the usual step from pixel to pixel.
  [[nodiscard]] double natural_resolution() const;

 private:
  std::unique_ptr<Raster> latitudes_;
  std::unique_ptr<Raster> longitudes_;
};

}  // namespace halocline::io
