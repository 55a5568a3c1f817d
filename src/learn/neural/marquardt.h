#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/local_regressor.h"

namespace halocline {

/// The defaults are those of the station study.
struct MarquardtOptions {
  Index hidden = 10;
  Index epochs = 100;
  Index patience = 6;

  [[nodiscard]] std::vector<Setting> declared() const;
  static MarquardtOptions from(const Settings& settings);
};

/// One hidden layer of tanh units, trained by Levenberg-Marquardt. A fifth of the rows stops it.
class Marquardt final : public LocalRegressor {
 public:
  explicit Marquardt(const MarquardtOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  MarquardtOptions options_;
};

}  // namespace halocline
