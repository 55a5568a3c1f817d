#pragma once

#include <string>

#include "io/raster/gdal.h"
#include "io/raster/raster.h"

namespace halocline::io {

/// One band of an open GeoTIFF, or all of them where each is named for a date.
class TiffRaster final : public Raster {
 public:
  /// `band` is a description, a number or `band N`, and may be empty if there is no choice. `tiff` must outlive this.
  TiffRaster(Tiff& tiff, const std::string& file, const std::string& band);

  [[nodiscard]] RawBlock read(const Block& block) const override;

 private:
  Tiff* tiff_;
  Index first_band_ = 0;
};

}  // namespace halocline::io
