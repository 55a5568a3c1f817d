#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "io/raster/raster_file.h"

namespace halocline::io {

/// An estimate made in a logarithm is a median, and the mean of what it stands for lies above it. In a cube from
/// version 0.1, which has no `_mean`, the interval says by how much.
class LognormalBiasCorrection {
 public:
  /// Empty unless the variable was filled in a logarithm, with intervals. `file` must outlive it.
  static std::optional<LognormalBiasCorrection> of(const RasterFile& file, const std::string& variable);

  [[nodiscard]] RawBlock load(const Block& block) const { return upper_->read(block); }
  /// Turns one row's medians into means. Observations have no width, and stay as they are.
  void apply(const RawBlock& upper, Index record, Index y, std::span<double> values) const;

 private:
  LognormalBiasCorrection(std::unique_ptr<Raster> upper, double shift, double deviations)
      : upper_(std::move(upper)), shift_(shift), deviations_(deviations) {}

  std::unique_ptr<Raster> upper_;
  /// Added before the logarithm is taken.
  double shift_;
  /// The interval's half-width, in standard deviations.
  double deviations_;
};

}  // namespace halocline::io
