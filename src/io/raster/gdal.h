#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/box.h"
#include "io/netcdf/attributes.h"
#include "io/raster/bounds.h"

/// All that we ask of GDAL. It lives in a module that is loaded on first use, because linking it would slow every
/// start. A coordinate system is WKT or `kLonLat`, and has x before y.
namespace halocline::io {

constexpr const char* kLonLat = "OGC:CRS84";

struct Points {
  std::vector<double> x;
  std::vector<double> y;
};

/// An outline and its holes, in any order.
using Polygon = std::vector<Points>;

struct Shape {
  /// Its fields, as text.
  Attributes fields;
  std::vector<Polygon> polygons;
};

struct TiffBand {
  std::string description;
  /// As CF would give them: units, packing and the fill value.
  Attributes attributes;
};

struct TiffHeader {
  Index height = 0;
  Index width = 0;
  NumberType type = NumberType::float32;
  std::array<Index, 2> block = {1, 1};
  /// GDAL's: the x of the first corner, its steps by column and by row, and the same for y.
  std::optional<std::array<double, 6>> transform;
  /// Empty if the file has none.
  std::string crs;
  Attributes attributes;
  std::vector<TiffBand> bands;
};

/// An open GeoTIFF. Its rows are in the file's order.
class Tiff {
 public:
  virtual ~Tiff() = default;
  [[nodiscard]] virtual const TiffHeader& header() const = 0;
  virtual void read(Index band, const Box& box, std::span<std::byte> values) = 0;
  virtual void write(Index band, std::span<const float> values) = 0;
  virtual void close() = 0;
};

class Gdal {
 public:
  virtual ~Gdal() = default;

  [[nodiscard]] virtual std::unique_ptr<Tiff> open_tiff(const std::filesystem::path& path) const = 0;
  /// Its bands are floats. `shown_name` stands for the file in messages.
  [[nodiscard]] virtual std::unique_ptr<Tiff> create_tiff(const std::filesystem::path& path, const TiffHeader& header,
                                                          const std::string& shown_name) const = 0;
  /// The polygons of a file, or of one of its layers, in `crs`. An empty `crs` leaves them as they are.
  [[nodiscard]] virtual std::vector<Shape> read_shapes(const std::filesystem::path& path, const std::string& layer,
                                                       const std::string& crs) const = 0;

  /// Points that have no place in the other system become NaN.
  virtual void transform(const std::string& from, const std::string& to, Points& points) const = 0;
  [[nodiscard]] virtual Bounds transform(const std::string& from, const std::string& to,
                                         const Bounds& bounds) const = 0;

  /// From the attributes of a CF grid mapping, for axes in `units`. Empty if they do not make one.
  [[nodiscard]] virtual std::string get_crs(const Attributes& mapping, const std::string& units) const = 0;
  /// The reverse. `units` are those of the axes.
  [[nodiscard]] virtual Attributes get_mapping(const std::string& crs, std::string& units) const = 0;
};

const Gdal& gdal();

}  // namespace halocline::io
