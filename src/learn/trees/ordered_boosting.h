#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/local_regressor.h"

namespace halocline {

struct OrderedBoostingOptions {
  Index trees = 500;
  double learning_rate = 0.06;
  Index max_depth = 6;
  double l2 = 3;
  Index bins = 64;
  double random_strength = 1;

  [[nodiscard]] std::vector<Setting> declared() const;
  static OrderedBoostingOptions from(const Settings& settings);
};

/// CatBoost's method (Prokhorenkova et al. 2018). Each level of a tree has one split. The rows are put in a random
/// order, and a split is judged by how well the earlier rows' leaves predict the residuals of the later ones, which
/// come from models that never saw them. A missing value is lower than all others.
class OrderedBoosting final : public LocalRegressor {
 public:
  explicit OrderedBoosting(const OrderedBoostingOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  OrderedBoostingOptions options_;
};

}  // namespace halocline
