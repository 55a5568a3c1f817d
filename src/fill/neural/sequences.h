#pragma once

#include <memory>

#include "evaluate/gap_filler.h"
#include "fill/features/features.h"

namespace halocline {

/// A pixel's recent past, for an LSTM.
struct Sequences {
  Index steps = 1;
  /// Fills the gaps of the record. Its estimate is also the first guess.
  std::shared_ptr<const FillModel> prefill;
  /// If so, a step has the value itself, the place and the season. Otherwise it has the departure from the last step.
  bool absolute = false;

  /// Each step also says whether it was observed, and how many days back it lies.
  [[nodiscard]] Index channels() const { return absolute ? 3 + PlaceAndSeason::kColumns : 3; }
  /// Appends the sequence that ends on the cell's date. `leading` may have no columns.
  [[nodiscard]] FeatureSet after(FeatureSet leading) const;
};

}  // namespace halocline
