#pragma once

#include <functional>
#include <vector>

#include "core/random.h"
#include "decomposition/grid/observations.h"

namespace halocline {

/// Observations parted into what a method may see and what it is scored on.
struct Split {
  Observations visible;
  Observations hidden;
};

struct MaskingOptions {
  /// About this share of the observations is hidden.
  double share = 0.15;
  /// The chance that a chosen date is hidden whole.
  double whole_dates = 0;
  /// The chance that a chosen date gets generated clouds, not borrowed ones.
  double generated = 0;
  /// The chance that a chosen date's clouds spare the other sensors, as when one passes at a clearer hour.
  double spared_sensors = 0;
  /// Clouds cover only a band with this share of the image, so that a short record has some on every date.
  double band = 1;
  /// The chance that clouds stay for the next date too, as real ones do.
  double persistence = 0;
  /// Dates that are hidden whole, beyond the share.
  std::vector<Range> blackouts;
};

/// Lays the real gaps of other dates on randomly chosen ones. Where those hide too little, as on a single date or in a
/// clear cube, it generates clouds. The choice depends on where the observations are, never on their values.
/// Collective.
Split hide_under_clouds(const Observations& observations, const MaskingOptions& masking, Random random);

/// Hides the cells that `covered` picks, from every sensor and from covariates that have gaps. Threads call it at once.
/// Collective.
Split hide_where(const Observations& observations, const std::function<bool(Index date, Index pixel)>& covered);

/// About `count` of the observations, chosen by a hash of their cell. Collective.
Observations draw_sample(const Observations& observations, Index count, Random random);

}  // namespace halocline
