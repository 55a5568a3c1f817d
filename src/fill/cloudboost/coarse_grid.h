#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "decomposition/grid/domain.h"
#include "decomposition/grid/halo.h"

namespace halocline {

/// A tile's blocks of pixels, each linked to the neighbours that its water touches. Fields on it have a halo.
class CoarseGrid {
 public:
  static constexpr Index kHalo = 2;

  /// `step` is the side of a block. `domain` must outlive this. Collective.
  CoarseGrid(const Domain& domain, Index step);

  [[nodiscard]] Index step() const { return step_; }
  [[nodiscard]] float block_area() const { return static_cast<float>(step_ * step_); }
  /// This rank's own blocks, and those with the halo.
  [[nodiscard]] const Box& tile() const { return tile_; }
  [[nodiscard]] const Box& box() const { return halo_.box(); }
  /// A pixel's place in a layer on `box`.
  [[nodiscard]] Index get_block(Index pixel) const { return block_of_pixel_[pixel]; }

  /// How well each block of `box` is linked, from 0 to 1, to the next in its row and to the next in its column.
  [[nodiscard]] const Field<float>& links() const { return links_; }

  /// Collective.
  void exchange(Field<float>& field) const { halo_.exchange(domain_->world, field); }

  /// Gives the land next to water the mean of that water, so that interpolation brings no zero in from the shore. It
  /// holds one block into the halo.
  void extend_ashore(std::span<float> layer) const;
  void clear_land(std::span<float> layer) const;

 private:
  void mark_contacts();

  const Domain* domain_;
  Index step_;
  Box tile_;
  HaloPlan halo_;
  Field<float> wet_;
  Field<float> links_;
  std::vector<std::int32_t> block_of_pixel_;
  std::vector<Index> shore_;
};

}  // namespace halocline
