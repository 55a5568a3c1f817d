#pragma once

#include <span>
#include <vector>

#include "core/grid.h"
#include "core/noise.h"
#include "core/time_axis.h"

namespace halocline {

struct SeaShape {
  Index dates = 0;
  Index rows = 0;
  Index columns = 0;
  /// The share of the pixels that are water.
  double water = 0.5;
  /// The share of the water cells under cloud.
  double missing = 0.8;
};

/// Daily chlorophyll off a ragged coast: seasons, drifting blooms and noise, under drifting clouds. Any row can be
/// computed alone, so it is the same at any size of tile.
class GeneratedSea {
 public:
  GeneratedSea(const SeaShape& shape, Random random);

  [[nodiscard]] Grid grid() const;
  [[nodiscard]] TimeAxis time() const;

  /// Fills `row`, which starts at column `x0`, with how far offshore each pixel is. Land is negative.
  void offshore(Index y, Index x0, std::span<float> row) const;
  /// In mg m-3, given that row's `offshore`. Land is NaN.
  void chlorophyll(Index date, Index y, Index x0, std::span<const float> offshore, std::span<float> row) const;
  /// Positive under cloud.
  void cloudiness(Index date, Index y, Index x0, std::span<float> row) const;

 private:
  SeaShape shape_;
  Random random_;
  Noise coast_;
  Noise patches_;
  Noise blooms_;
  Noise clouds_;
  float shore_ = 0;
  float cloud_edge_ = 0;
};

}  // namespace halocline
