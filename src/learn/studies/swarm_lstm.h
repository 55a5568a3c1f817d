#pragma once

#include <memory>
#include <vector>

#include "learn/local_regressor.h"
#include "learn/studies/tfwo.h"

namespace halocline {

struct SwarmLstmOptions {
  /// The columns are this many steps, the oldest first.
  Index steps = 1;
  Index hidden = 8;
  SwarmOptions swarm;

  [[nodiscard]] std::vector<Setting> declared() const;
  static SwarmLstmOptions from(const Settings& settings);
};

/// One layer of LSTM cells, whose gates' weights TFWO finds. For each of its trials, least squares gives the output's.
class SwarmLstm final : public LocalRegressor {
 public:
  explicit SwarmLstm(const SwarmLstmOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  SwarmLstmOptions options_;
};

}  // namespace halocline
