#pragma once

#include <vector>

#include "evaluate/scoring/comparison.h"
#include "report/pages/digest.h"

namespace halocline::report {

/// Some dates with hidden cells, as one method saw and filled them, in physical units.
struct ValidationMaps {
  std::vector<Index> frame_dates;
  /// With the hidden cells, on every date.
  Digest observed;
  Digest visible;
  Digest filled;
  Digest lower;
  Digest upper;
};

/// Also counts the map's water. Collective.
ValidationMaps map_validation(MapGrid& map, const TestSet& test_set, const FittedCandidate& candidate);

}  // namespace halocline::report
