#pragma once

#include <gdal_priv.h>
#include <ogr_spatialref.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/raster/gdal.h"

/// The parts of the module behind `io::Gdal`.
namespace halocline::io::gdal_module {

/// Keeps what GDAL complains of on this thread, in place of printing it.
class GdalErrorCollector {
 public:
  GdalErrorCollector();
  GdalErrorCollector(const GdalErrorCollector&) = delete;
  GdalErrorCollector& operator=(const GdalErrorCollector&) = delete;
  ~GdalErrorCollector() { CPLPopErrorHandler(); }

  /// The first failure. Empty if there was none.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  std::string failure_;
};

/// From GDAL's lists of `NAME=VALUE`.
Attributes texts_in(CSLConstList pairs);

OGRSpatialReference get_reference(const std::string& crs);
std::string get_text(const OGRSpatialReference& reference);
std::unique_ptr<OGRCoordinateTransformation> transformation(const OGRSpatialReference& from,
                                                            const OGRSpatialReference& to);

std::unique_ptr<Tiff> open_tiff(const std::filesystem::path& path);
std::unique_ptr<Tiff> create_tiff(const std::filesystem::path& path, const TiffHeader& header,
                                  const std::string& shown_name);
std::vector<Shape> read_shapes(const std::filesystem::path& path, const std::string& layer, const std::string& crs);

}  // namespace halocline::io::gdal_module
