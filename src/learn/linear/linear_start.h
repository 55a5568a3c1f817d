#pragma once

#include <memory>

#include "learn/regressor.h"

namespace halocline {

/// A weighted sum of the first few columns, and then a regressor on what that leaves. Trees are slow to learn a slope,
/// and their correction is applied only in part, whereas a few weights are well enough known to be applied whole.
class LinearStart final : public Regressor {
 public:
  /// The first `terms` columns have no missing value. `shrinkage` is the share of the regressor's correction that is
  /// applied.
  LinearStart(Index terms, std::shared_ptr<const Regressor> rest, float shrinkage)
      : terms_(terms), rest_(std::move(rest)), shrinkage_(shrinkage) {}

  [[nodiscard]] std::unique_ptr<const Predictor> fit(const mpi::Communicator& world, TrainingSet rows,
                                                     Random random) const override;
  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;
  [[nodiscard]] Index fit_bytes(Index rows, Index all_rows, Index columns) const override;

 private:
  Index terms_;
  std::shared_ptr<const Regressor> rest_;
  float shrinkage_;
};

}  // namespace halocline
