#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/regressor.h"

namespace halocline {

/// The defaults are those of the Chesapeake study.
struct BoostingOptions {
  Index trees = 500;
  double learning_rate = 0.05;
  Index max_depth = 6;
  double subsample = 0.8;
  double column_share = 1;
  double min_child_weight = 1;
  Index bins = 256;
  bool learn_missing = true;
  Index worker_rows = 20000;

  /// Declares these values as defaults.
  [[nodiscard]] std::vector<Setting> declared() const;
  static BoostingOptions from(const Settings& settings);
  /// Fewer trees by this factor, each taking a longer step, reach about the same fit.
  [[nodiscard]] BoostingOptions hastened(Index factor) const;
};

/// Gradient-boosted trees for squared error, trained across ranks by XGBoost.
class Boosting final : public Regressor {
 public:
  explicit Boosting(const BoostingOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> fit(const mpi::Communicator& world, TrainingSet rows,
                                                     Random random) const override;
  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;
  [[nodiscard]] Index fit_bytes(Index rows, Index all_rows, Index columns) const override;

 private:
  BoostingOptions options_;
};

}  // namespace halocline
