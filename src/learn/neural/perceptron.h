#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/local_regressor.h"

namespace halocline {

/// The defaults are those of the OLCI study.
struct PerceptronOptions {
  Index epochs = 500;
  double learning_rate = 0.001;
  Index patience = 6;

  [[nodiscard]] std::vector<Setting> declared() const;
  static PerceptronOptions from(const Settings& settings);
};

/// Two hidden layers of 32 sigmoid units, trained by Adam. Five folds of the rows each stop one network early, and the
/// model is their mean.
class Perceptron final : public LocalRegressor {
 public:
  explicit Perceptron(const PerceptronOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  PerceptronOptions options_;
};

}  // namespace halocline
