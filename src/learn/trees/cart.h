#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/local_regressor.h"

namespace halocline {

struct CartOptions {
  Index max_depth = 8;
  Index min_samples_leaf = 20;

  [[nodiscard]] std::vector<Setting> declared() const;
  static CartOptions from(const Settings& settings);
};

/// One regression tree with a linear regression in each leaf. Each cut leaves the least variance, and a fifth of the
/// rows prunes the cuts that do not help.
class Cart final : public LocalRegressor {
 public:
  explicit Cart(const CartOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  CartOptions options_;
};

}  // namespace halocline
