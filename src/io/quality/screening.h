#pragma once

#include <optional>
#include <span>
#include <vector>

#include "io/ingest/reading.h"
#include "io/quality/quality.h"

namespace halocline::io {

/// The ancillary variables of one block, ready to judge its rows. Threads may share it.
class Screening {
 public:
  /// `origins` are the flags of one of our own outputs, or null. `screens` must outlive this.
  Screening(std::span<const Screen> screens, const Raster* origins, bool with_estimates, const Block& block);

  /// Sets rejected values to NaN, and appends the flags of a row whose first pixel is `first_pixel`.
  void apply(Index record, Index y, Index first_pixel, std::span<double> values, std::vector<Sample>& flags,
             Removals& removals) const;

 private:
  std::span<const Screen> screens_;
  std::vector<RawBlock> blocks_;
  std::optional<RawBlock> origins_;
  bool with_estimates_;
};

}  // namespace halocline::io
