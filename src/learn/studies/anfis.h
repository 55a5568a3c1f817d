#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/local_regressor.h"

namespace halocline {

struct AnfisOptions {
  Index rules = 8;
  Index epochs = 60;

  [[nodiscard]] std::vector<Setting> declared() const;
  static AnfisOptions from(const Settings& settings);
};

/// Jang's adaptive fuzzy inference. A rule has a Gaussian membership in each input, and a linear conclusion. Rules
/// start at clusters of the rows. Each epoch solves for the conclusions, and then moves the memberships down their
/// gradient.
class Anfis final : public LocalRegressor {
 public:
  explicit Anfis(const AnfisOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  AnfisOptions options_;
};

}  // namespace halocline
