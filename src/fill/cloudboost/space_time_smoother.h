#pragma once

#include <vector>

#include "decomposition/filters/block_images.h"
#include "decomposition/grid/observations.h"

namespace halocline {

/// The likeliest smooth anomalies of every date, given all dates, as kriging would find them. Two priors bracket how
/// seas behave: one drifts steadily, and one flickers from date to date about a pattern that lasts.
class SpaceTimeSmoother {
 public:
  static constexpr Index kStep = 4;
  /// The mean of the two estimates, and half of the steady one's excess over the other.
  static constexpr Index kLayers = 2;
  /// While they are being found.
  static constexpr Index kBytesPerPixel = 250;

  /// Leaves in `anomalies` what the mean does not explain. Both estimates rest on later dates too, so for causal
  /// observations they are zero. Collective.
  static SpaceTimeSmoother extract_from(Observations& anomalies);

  /// Writes the first `layers` of `date` as the `place`-th date of `images`, which are on the tile with `kStep`.
  void lay_out(Index date, BlockImages& images, Index place, Index layers = kLayers) const;

 private:
  explicit SpaceTimeSmoother(const Observations& anomalies);
  [[nodiscard]] Observations residuals(const Observations& anomalies) const;

  /// For each date, the layers on the blocks that interpolation reads.
  std::vector<SpillableArray<float>> dates_;
};

}  // namespace halocline
