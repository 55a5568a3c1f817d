#include "io/raster/raster_file.h"

#include "io/fs/open_file.h"
#include "io/netcdf/netcdf_raster.h"
#include "io/raster/tiff_raster.h"

namespace halocline::io {

RasterFile::RasterFile(const std::filesystem::path& path) : path_(path) {
  OpenFile file(path);
  if (file.starts_with("II") || file.starts_with("MM")) {
    tiff_ = gdal().open_tiff(path);
    globals_ = tiff_->header().attributes;
    return;
  }
  netcdf_ = std::make_unique<NetcdfFile>(NetcdfFile::open(std::move(file)));
  variables_ = CfVariables(*netcdf_);
  globals_ = netcdf_->global_attributes();
}

RasterFile::~RasterFile() = default;

std::unique_ptr<Raster> RasterFile::data(const std::string& name, const Depth& depth, bool with_companions) const {
  if (tiff_) return std::make_unique<TiffRaster>(*tiff_, path_.string(), name);
  return std::make_unique<NetcdfRaster>(*netcdf_, variables_, variables_.data_variable(name), depth, with_companions);
}

std::unique_ptr<Raster> RasterFile::mask(const std::string& name) const {
  return data(tiff_ ? name : variables_.mask_variable(name).path);
}

}  // namespace halocline::io
