#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "learn/regressor.h"

namespace halocline {

/// The mean of several predictors on the same columns.
class MeanPredictor final : public Predictor {
 public:
  using Members = std::vector<std::unique_ptr<const Predictor>>;

  explicit MeanPredictor(Members members) : members_(std::move(members)) {}
  static std::unique_ptr<const MeanPredictor> load(
      const Archive& archive, Index count,
      const std::function<std::unique_ptr<const Predictor>(Index, const Archive&)>& load_member);

  [[nodiscard]] const Members& members() const { return members_; }
  [[nodiscard]] Index columns() const override { return members_.front()->columns(); }
  void predict(const Table& features, std::span<float> predictions) const override;
  void save(Archive& archive) const override;

 private:
  Members members_;
};

/// Fits several regressors to the same rows, and takes their mean.
class Blend final : public Regressor {
 public:
  explicit Blend(std::vector<std::shared_ptr<const Regressor>> members) : members_(std::move(members)) {}

  [[nodiscard]] std::unique_ptr<const Predictor> fit(const mpi::Communicator& world, TrainingSet rows,
                                                     Random random) const override;
  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;
  [[nodiscard]] Index fit_bytes(Index rows, Index all_rows, Index columns) const override;

 private:
  std::vector<std::shared_ptr<const Regressor>> members_;
};

}  // namespace halocline
