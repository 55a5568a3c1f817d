#pragma once

#include <memory>
#include <span>
#include <vector>

#include "decomposition/grid/halo.h"
#include "fill/features/features.h"
#include "learn/neural/network.h"
#include "learn/neural/scale.h"

namespace halocline {

/// A slab of an autoencoder's inputs, on the tile and a halo: the fixed channels, then an image for each feature.
/// Values are departures from the features' first guess. Land is NaN.
class FeatureImages {
 public:
  /// The observations must outlive this. `sensor_error` is that of other sensors, relative to the first. Collective.
  FeatureImages(const FeatureSet& features, const Observations& observations, Index halo, double sensor_error);

  static Index get_channels(const FeatureSet& features) {
    return AutoencoderShape::kFixedChannels + features.columns();
  }
  static MemoryNeeds needs(const FeatureSet& features, const Domain& domain, Index halo);

  /// Slabs ascend. With `hidden`, its cells make one more image, the target. Collective.
  void prepare(Slab slab, const Observations* hidden = nullptr);

  /// Copies a box of one date's images, as many as fit in `images`. Whatever lies beyond the halo becomes NaN.
  void cut(Index layer, const Box& box, std::span<float> images) const;
  /// On the tile.
  [[nodiscard]] const Field<float>& first_guess() const { return first_guess_; }

 private:
  void lay_features(const Segment& segment, Table& rows);
  void lay_observations(Index layer, Index date, const Observations* hidden);
  [[nodiscard]] float& at(Index layer, Index channel, Index y, Index x) {
    return images_((layer * (channels_ + 1)) + channel, y, x);
  }

  const Observations* observations_;
  std::unique_ptr<FeatureExtractor> features_;
  Index channels_;
  HaloPlan halo_;
  float sensor_precision_;
  Field<float> images_;
  Field<float> first_guess_;
  /// One for each thread.
  std::vector<Table> tables_;
};

/// Brings images from `cut` to standard units. There is a scale for each channel, and a last one for the target.
void standardise_images(std::span<const Scale> scales, Index pixels, std::span<float> images);

}  // namespace halocline
