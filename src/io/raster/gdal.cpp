#include "io/raster/gdal.h"

#include "core/module.h"

namespace halocline::io {

const Gdal& gdal() {
  static const void* const loaded = module_entry("halocline_gdal", "GeoTIFF and shapes", "install Halocline again");
  return *static_cast<const Gdal*>(loaded);
}

}  // namespace halocline::io
