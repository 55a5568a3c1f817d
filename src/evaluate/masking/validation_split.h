#pragma once

#include <cstdint>
#include <optional>

#include "core/random.h"
#include "decomposition/grid/observations.h"

namespace halocline {

enum class MaskShape : std::uint8_t { clouds, pixels, dates };

struct SplitDesign {
  MaskShape shape = MaskShape::clouds;
  /// Of the observations, or of those in the period.
  double share = 0.15;
  /// If given, cells are hidden only on these dates, and methods are fitted only to the others.
  std::optional<Range> period;
};

struct ValidationSplit {
  /// What a method is fitted to.
  Observations training;
  /// What it fills from.
  Observations visible;
  /// What it is scored on.
  Observations hidden;
};

/// The choice depends on where the observations are, never on their values. Fails if it leaves nothing to score on or
/// to learn from. Collective.
ValidationSplit split_for_validation(const Observations& observations, const SplitDesign& design, Random random);

}  // namespace halocline
