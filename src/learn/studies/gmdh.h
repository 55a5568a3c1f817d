#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "learn/local_regressor.h"
#include "learn/studies/tfwo.h"

namespace halocline {

struct GmdhOptions {
  Index width = 8;
  Index layers = 5;
  /// With it, a unit is a0 + a1 x^a2 + a3 y^a4 + a5 x^a6 y^a7, and the swarm finds its powers.
  std::optional<SwarmOptions> swarm;

  [[nodiscard]] std::vector<Setting> declared() const;
  static GmdhOptions from(const Settings& settings);
};

/// The group method of data handling. A unit is a quadratic in two of the inputs and the last layer's units. Each layer
/// keeps the units that do best on a fifth of the rows, and layers are added while they do better.
class Gmdh final : public LocalRegressor {
 public:
  explicit Gmdh(const GmdhOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  GmdhOptions options_;
};

}  // namespace halocline
