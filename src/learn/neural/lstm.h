#pragma once

#include <memory>
#include <vector>

#include "core/settings.h"
#include "learn/neural/training.h"
#include "learn/regressor.h"

namespace halocline {

struct LstmOptions {
  /// The last steps x channels columns are the sequence, oldest step first. Any before them go to the dense layer.
  Index steps = 1;
  /// If 0, as many as the columns allow.
  Index channels = 0;
  Index hidden = 32;
  Index layers = 1;
  Index dense = 0;
  double dropout = 0;
  /// If positive, the rows with the highest keys are held out, and stop the training after so many epochs without gain.
  Index patience = 10;
  TrainingOptions training;

  /// Declares these values as defaults, all but `channels`.
  [[nodiscard]] std::vector<Setting> declared() const;
  static LstmOptions from(const Settings& settings, Index channels);
};

/// A long short-term memory network for squared error, trained across ranks. A missing input counts as its mean.
class Lstm final : public Regressor {
 public:
  explicit Lstm(const LstmOptions& options) : options_(options) {}

  [[nodiscard]] std::unique_ptr<const Predictor> fit(const mpi::Communicator& world, TrainingSet rows,
                                                     Random random) const override;
  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;
  [[nodiscard]] Index fit_bytes(Index rows, Index all_rows, Index columns) const override;
  /// The memory that libtorch and the threads need to predict.
  [[nodiscard]] Index predict_bytes(Index columns) const;

 private:
  [[nodiscard]] RecurrentShape shape_for(Index columns) const;

  LstmOptions options_;
};

}  // namespace halocline
