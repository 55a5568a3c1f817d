#pragma once

#include <vector>

#include "core/field.h"
#include "decomposition/filters/block_images.h"
#include "decomposition/grid/domain.h"
#include "decomposition/grid/halo.h"

namespace halocline {

struct Gaussian {
  /// In pixels.
  double sigma;
  /// The side of the blocks that it runs on: 1, 2, 4 or 8. A wide filter on a coarse grid has a thin halo.
  Index step;
};

/// A Gaussian filter across tiles, which keeps its last result. Beyond the tiles, fields are zero.
class Smoother {
 public:
  Smoother(const mpi::Communicator& world, const Tiling& tiling, Gaussian gaussian);
  Smoother(const Domain& domain, Gaussian gaussian) : Smoother(domain.world, domain.tiling, gaussian) {}

  /// Filters every layer of a field on the tile. Collective.
  void apply(const Field<float>& field);

  /// The result at `count` pixels of one row. It may be put in `scratch`.
  [[nodiscard]] const float* row(Index layer, Index y, Index x0, Index count, float* scratch) const {
    return result_.row(layer, y, x0, count, scratch);
  }

  /// The memory for each pixel of each layer.
  static double bytes_per_pixel(Gaussian gaussian);

 private:
  void coarsen_row(const Field<float>& field, Index layer, Index y, std::vector<float>& scratch);
  void filter_row(Index layer, Index y, std::vector<float>& scratch);

  mpi::Communicator world_;
  Box tile_;
  Index step_;
  /// From the centre outward.
  std::vector<float> weights_;
  HaloPlan halo_;
  Field<float> blocks_;
  BlockImages result_;
};

}  // namespace halocline
