#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "io/raster/cube_layout.h"
#include "io/raster/gdal.h"

namespace halocline::io {

/// Whether a file's name says that it holds polygons.
bool is_shape_file(const std::filesystem::path& path);

/// The polygons of a shapefile, GeoJSON or GeoPackage file, laid over a cube's grid.
class Shapes {
 public:
  /// `source` is `FILE` or `FILE#LAYER`. Only `rows` of the grid are covered.
  Shapes(const std::string& source, const CubeLayout& layout, Range rows);

  [[nodiscard]] const std::vector<Shape>& all() const { return shapes_; }

  /// Calls `mark` for each pixel whose centre lies in the shape, perhaps more than once. Pixels count through the whole
  /// grid.
  void cover(const Shape& shape, const std::function<void(Index)>& mark) const;

 private:
  /// Pixels with the same y, whose x ascend: a row of a grid, or one pixel of a curvilinear one.
  struct Line {
    double y;
    Index first_pixel;
    Range xs;
  };

  std::vector<Shape> shapes_;
  std::vector<double> xs_;
  /// By y.
  std::vector<Line> lines_;
  bool longitudes_ = false;
};

}  // namespace halocline::io
