#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "io/ingest/lognormal_bias_correction.h"
#include "io/ingest/reading.h"
#include "io/raster/raster_file.h"

namespace halocline::io {

/// Reads the ancillary variables of one of our own outputs.
class AncillaryReader {
 public:
  using Blocks = std::array<std::optional<RawBlock>, kAncillarySuffixes.size()>;

  AncillaryReader() = default;
  /// Opens those of `requested` that the file has. `file` must outlive this.
  AncillaryReader(const RasterFile& file, const std::string& variable, AncillarySet requested);

  /// A cube from version 0.1 has no `_mean`, which then comes from its upper bound.
  [[nodiscard]] AncillarySet get_available() const;
  [[nodiscard]] Blocks load(const Block& block) const;
  /// `row` holds the variable's values on entry, and the ancillary's on return if that is available.
  void read_row(Ancillary ancillary, const Blocks& blocks, Index record, Index y, std::span<double> row) const;

 private:
  std::array<std::unique_ptr<Raster>, kAncillarySuffixes.size()> rasters_;
  std::optional<LognormalBiasCorrection> bias_correction_;
};

}  // namespace halocline::io
