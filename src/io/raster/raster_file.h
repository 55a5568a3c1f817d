#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "io/ingest/cube_request.h"
#include "io/netcdf/cf_variables.h"
#include "io/raster/gdal.h"
#include "io/raster/raster.h"

namespace halocline::io {

/// An open file of images, netCDF or GeoTIFF. It must outlive the rasters that it gives.
class RasterFile {
 public:
  explicit RasterFile(const std::filesystem::path& path);
  RasterFile(const RasterFile&) = delete;
  RasterFile& operator=(const RasterFile&) = delete;
  ~RasterFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const Attributes& globals() const { return globals_; }
  /// A GeoTIFF has none.
  [[nodiscard]] const CfVariables& variables() const { return variables_; }
  /// Only for a file that has variables.
  [[nodiscard]] const NetcdfFile& netcdf() const { return *netcdf_; }

  /// The named variable or band or, with no name, the only one that is not ancillary.
  [[nodiscard]] std::unique_ptr<Raster> data(const std::string& name, const Depth& depth = {},
                                             bool with_companions = true) const;
  /// The same, for the one that looks like a mask.
  [[nodiscard]] std::unique_ptr<Raster> mask(const std::string& name) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<NetcdfFile> netcdf_;
  std::unique_ptr<Tiff> tiff_;
  CfVariables variables_;
  Attributes globals_;
};

}  // namespace halocline::io
