#pragma once

#include <vector>

#include "core/settings.h"
#include "fill/features/features.h"
#include "fill/neural/masking_augmentation.h"
#include "learn/neural/training.h"

namespace halocline {

/// All that the settings of dincae decide.
struct DincaeDesign {
  /// If so, it has the study's inputs, and estimates the value itself instead of correcting a first guess.
  bool study = false;
  /// Its channels depend on the inputs.
  AutoencoderShape network;
  /// The sides of a training patch, and of the part of the grid that is estimated at once.
  Index patch = 32;
  Index window = 128;
  Index snapshots = 1;
  double sensor_error = 1.5;
  MaskingAugmentation augmentation;
  TrainingOptions training;

  static DincaeDesign from(const Settings& given);

  [[nodiscard]] FeatureSet features(const Observations& observations) const;
  [[nodiscard]] AutoencoderShape shape_with(Index channels) const;
};

std::vector<Setting> dincae_settings();

}  // namespace halocline
