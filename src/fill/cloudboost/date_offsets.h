#pragma once

#include <functional>
#include <span>
#include <vector>

#include "decomposition/grid/observations.h"
#include "decomposition/grid/regions.h"

namespace halocline {

/// Each date's own level. It varies smoothly over a large grid, since one level cannot serve two climates.
class DateOffsets {
 public:
  /// All are zero until they are fitted. `domain` must outlive this.
  explicit DateOffsets(const Domain& domain);

  /// `residuals` gives a date's observations less the rest of the background, which are about `size` large. Collective.
  void fit(const Observations& observations, const std::function<Scene(Index date)>& residuals, double size);
  void forget() { offsets_.clear(); }

  [[nodiscard]] float at(Index date, Index pixel) const {
    if (offsets_.empty()) return 0;
    return regions_.count() == 1 ? offsets_[date] : regions_.at(&offsets_[date * regions_.slots()], pixel);
  }
  void add_to(Index date, Index first_pixel, std::span<float> out) const {
    if (!offsets_.empty()) regions_.add_to(&offsets_[date * regions_.slots()], first_pixel, out);
  }

 private:
  Regions regions_;
  /// For each date, one for each slot.
  std::vector<float> offsets_;
};

}  // namespace halocline
