#pragma once

#include <functional>
#include <optional>

#include "io/ingest/header_scan.h"
#include "io/raster/bins.h"

namespace halocline::io {

/// The grid of a cube, and how the cells of its files get onto it.
class GridMapper {
 public:
  /// Empty for a block that is another rank's to read.
  using Load = std::function<std::optional<RawBlock>(const Block&)>;

  GridMapper(const HeaderScan& header_scan, const CubeRequest& request);

  /// Whether the grid follows from all files, and not from the survey's reference alone.
  static bool needs_all_files(const HeaderScan& header_scan, const CubeRequest& request) {
    return header_scan.reference->swath() && !request.box;
  }

  /// The reference's, on the cube's grid.
  [[nodiscard]] const RasterHeader& header() const { return header_; }
  /// The size of the cells that pixels are sorted into, if they are.
  [[nodiscard]] std::optional<double> resolution() const { return resolution_; }

  /// `take` gets a record and some of its cells, on any thread.
  void read(const Granule& granule, Range records, const Load& load, Removals& removals,
            const std::function<void(Index, Reading)>& take) const;

 private:
  RasterHeader header_;
  std::optional<Bounds> bounds_;
  std::optional<double> resolution_;
  std::optional<Bins> bins_;
};

}  // namespace halocline::io
