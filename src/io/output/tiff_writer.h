#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "io/fs/staged_file.h"
#include "io/raster/cube_layout.h"
#include "io/raster/gdal.h"

namespace halocline::io {

bool is_tiff_name(const std::filesystem::path& path);

/// Writes a GeoTIFF, north up, with a band for each date of a layout. One rank does so alone.
class TiffWriter {
 public:
  /// Refuses a grid that is not evenly spaced. `variable` describes each band.
  TiffWriter(const StagedFile& file, const CubeLayout& layout, const Attributes& variable, const Attributes& globals);

  /// `image` has the layout's ascending rows, and NaN where there is no value.
  void write(Index date, std::vector<float> image);
  void close() { tiff_->close(); }

 private:
  std::unique_ptr<Tiff> tiff_;
};

}  // namespace halocline::io
