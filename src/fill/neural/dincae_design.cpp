#include "fill/neural/dincae_design.h"

#include <algorithm>

#include "fill/neural/network_features.h"
#include "fill/neural/presets.h"

namespace halocline {
namespace {

std::vector<Setting> declared(const DincaeDesign& design) {
  const AutoencoderShape& network = design.network;
  std::vector<Setting> settings = {
      Setting::integer("filters", network.filters, 1, 256, "The filters at the finest level; each level doubles them"),
      Setting::integer("levels", network.levels, 1, 5, "The levels, each with half the resolution of the last"),
      Setting::integer("stages", network.stages, 1, 4, "The autoencoders in a row, each refining the last"),
      Setting::integer("passes", network.passes, 1, 8,
                       "The runs of the network, each with the last one's fill as input"),
      Setting::real("dropout", network.dropout, 0, 0.9, "The share of the encoder's maps that is dropped in training"),
      Setting::integer("variance", network.likelihood ? 1 : 0, 0, 1,
                       "1 to predict a variance, and learn by likelihood"),
      Setting::integer("snapshots", design.snapshots, 1, 100, "The late states of training whose fills are averaged"),
      Setting::real("sensor_error", design.sensor_error, 0.5, 100, "The error of other sensors, if the first's is 1"),
      Setting::integer("patch", design.patch, 8, 512, "The side of a training patch, in pixels"),
      Setting::integer("window", design.window, 8, 2048, "The side of the squares that are filled at once")};
  std::ranges::copy(design.augmentation.declared(), std::back_inserter(settings));
  std::ranges::copy(design.training.declared(), std::back_inserter(settings));
  return settings;
}

Presets presets() {
  const DincaeDesign standard{.network = {.filters = 16, .levels = 3},
                              .snapshots = 2,
                              .augmentation = {.examples = 1500, .max_rounds = 32, .shrinkage = 0.6},
                              .training = {.epochs = 4, .batch = 16, .learning_rate = 0.005}};
  const DincaeDesign study{.network = {.filters = 64, .levels = 3, .passes = 2, .dropout = 0.1, .likelihood = false},
                           .augmentation = {.examples = 1500, .max_rounds = 32, .mirrors = false},
                           .training = {.epochs = 30, .batch = 16, .learning_rate = 1e-4, .anneal = false}};
  return {declared(standard), declared(study)};
}

}  // namespace

std::vector<Setting> dincae_settings() { return presets().declared(); }

DincaeDesign DincaeDesign::from(const Settings& given) {
  const Settings settings = presets().resolved(given);
  const AutoencoderShape network{.filters = settings.integer("filters"),
                                 .levels = settings.integer("levels"),
                                 .stages = settings.integer("stages"),
                                 .passes = settings.integer("passes"),
                                 .dropout = settings.real("dropout"),
                                 .likelihood = settings.integer("variance") == 1};
  return {.study = is_study(settings),
          .network = network,
          .patch = round_up(settings.integer("patch"), 2 * network.block()),
          .window = round_up(settings.integer("window"), network.block()),
          .snapshots = settings.integer("snapshots"),
          .sensor_error = settings.real("sensor_error"),
          .augmentation = MaskingAugmentation::from(settings),
          .training = TrainingOptions::from(settings)};
}

FeatureSet DincaeDesign::features(const Observations& observations) const {
  return study ? temporal_dincae_features(observations) : network_features(observations);
}

AutoencoderShape DincaeDesign::shape_with(Index channels) const {
  AutoencoderShape shape = network;
  shape.channels = channels;
  return shape;
}

}  // namespace halocline
