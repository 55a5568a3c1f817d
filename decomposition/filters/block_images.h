#pragma once

#include <bit>
#include <span>

#include "core/field.h"

namespace halocline {

/// Images that are known on square blocks, and are read on a tile's pixels by linear interpolation.
class BlockImages {
 public:
  /// `step` is the side of a block: 1, 2, 4 or 8.
  BlockImages(const Box& tile, Index step)
      : tile_(tile), step_(step), blocks_(tile.coarsened(step).grown(step > 1 ? 1 : 0)) {}

  /// The blocks that interpolation reads.
  [[nodiscard]] const Box& blocks() const { return blocks_; }
  void resize(Index layers);

  /// Takes a value for each column of `blocks`.
  void set_row(Index layer, Index y, const float* values);
  /// With a step of 1 a row needs no interpolation, and can be written here instead.
  [[nodiscard]] std::span<float> pixel_row(Index layer, Index y) { return rows_.row(layer, y); }

  /// The values at `count` pixels of one row. They may be put in `scratch`.
  [[nodiscard]] const float* row(Index layer, Index y, Index x0, Index count, float* scratch) const;

 private:
  Box tile_;
  Index step_;
  Box blocks_;
  /// A row for each row of blocks, but a column for each pixel: only the cheap half of the interpolation is left.
  Field<float> rows_;
};

}  // namespace halocline
