#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/local_regressor.h"

namespace halocline {

struct LightGbmOptions {
  Index trees = 200;
  double learning_rate = 0.05;
  Index leaves = 31;
  Index max_depth = 8;
  Index min_samples_leaf = 10;
  double column_share = 0.5;

  [[nodiscard]] std::vector<Setting> declared() const;
  static LightGbmOptions from(const Settings& settings);
};

/// Boosted trees that grow leaf by leaf, trained by LightGBM.
class LightGbm final : public LocalRegressor {
 public:
  explicit LightGbm(const LightGbmOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  LightGbmOptions options_;
};

}  // namespace halocline
