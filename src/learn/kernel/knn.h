#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/regressor.h"

namespace halocline {

/// The defaults are those of the Chesapeake study.
struct KnnOptions {
  Index neighbours = 5;
  bool by_distance = true;
  /// 1 for Manhattan distance, 2 for Euclidean.
  Index p = 2;

  [[nodiscard]] std::vector<Setting> declared() const;
  static KnnOptions from(const Settings& settings);
};

/// The mean target of the nearest rows. Columns are standardised, and a missing value counts as its column's mean.
class Knn final : public Regressor {
 public:
  explicit Knn(const KnnOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> fit(const mpi::Communicator& world, TrainingSet rows,
                                                     Random random) const override;
  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;
  [[nodiscard]] Index fit_bytes(Index rows, Index all_rows, Index columns) const override;

 private:
  KnnOptions options_;
};

}  // namespace halocline
