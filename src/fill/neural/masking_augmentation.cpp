#include "fill/neural/masking_augmentation.h"

#include <algorithm>
#include <functional>

namespace halocline {
namespace {

/// With its sensors and covariates. Collective.
Observations negated(const Observations& observations) {
  std::vector<SpillableArray<Observation>> scenes(observations.dates());
  for (Index date = 0; date < observations.dates(); ++date) {
    Scene scene;
    for (const auto [pixel, value] : observations.scene(date)) scene.push_back({pixel, -value});
    scenes[date] = {observations.domain().resources.storage(), std::move(scene)};
  }
  std::vector<Observations> sensors;
  for (const Observations& sensor : observations.sensors()) sensors.push_back(negated(sensor));
  std::vector<Observations> covariates;
  for (const Observations& covariate : observations.covariates()) covariates.push_back(negated(covariate));
  return observations.with_scenes(std::move(scenes)).with(std::move(sensors), std::move(covariates));
}

}  // namespace

std::vector<Setting> MaskingAugmentation::declared() const {
  return {Setting::integer("examples", examples, 1, 100000000, "About how many patches or sequences to train on"),
          Setting::integer("rounds", max_rounds, 1, 1000, "The most rounds of practice, each under other clouds"),
          Setting::real("hidden_share", hidden_share, 0.01, 0.5, "The share of the observations hidden in a round"),
          Setting::real("trust", shrinkage, 0, 1, "The share of the network's correction that is applied"),
          Setting::integer("mirror", mirrors ? 1 : 0, 0, 1, "1 to negate the values in every other round")};
}

MaskingAugmentation MaskingAugmentation::from(const Settings& settings) {
  return {settings.integer("examples"), settings.integer("rounds"), settings.real("hidden_share"),
          settings.real("trust"), settings.integer("mirror") == 1};
}

Index MaskingAugmentation::rounds(const Observations& observations, Index cells) const {
  const double each_round = std::max(1.0, hidden_share * static_cast<double>(observations.count()));
  return std::clamp<Index>(static_cast<Index>(static_cast<double>(cells) / each_round), 1, max_rounds);
}

void MaskingAugmentation::run(const Observations& observations, Index rounds, Random random,
                              const std::function<void(Split, Random)>& use) const {
  const MaskingOptions masking{.share = hidden_share, .whole_dates = 0.1, .spared_sensors = 0.5};
  const Observations mirror = mirrors && rounds > 1 ? negated(observations) : observations;
  for (Index round = 0; round < rounds; ++round) {
    use(hide_under_clouds(round % 2 == 0 ? observations : mirror, masking, random.branch(2 * round)),
        random.branch((2 * round) + 1));
  }
}

}  // namespace halocline
