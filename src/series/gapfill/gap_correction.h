#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "learn/trees/boosting.h"
#include "series/gapfill/gap_features.h"
#include "series/margins.h"

namespace halocline::series {

/// The rows of made-up gaps. A target is the truth less the interpolation, in its row's unit.
struct SyntheticGapRows {
  static constexpr Index kFolds = 3;

  TrainingSet rows{GapRow::count, 0};
  std::vector<Index> folds;
  /// How many rows there are for each observation. Rows that share their answer are not independent.
  double repeats = 1;
};

/// Learns how the truth departs from the interpolation, and how far off that leaves it.
class GapCorrection {
 public:
  /// A model of linear terms and trees is fitted without each fold, and is judged on it. With no `boosting`, the
  /// departure is zero, and only the interval is learned. Collective.
  GapCorrection(const mpi::Communicator& world, const SyntheticGapRows& synthetic_gaps,
                const std::optional<BoostingOptions>& boosting, Random random);
  explicit GapCorrection(const Archive& archive);
  [[nodiscard]] Archive saved() const;

  struct Result {
    float departure;
    Margins margins;
    bool extrapolated;
  };
  /// It fills in the column `linear`.
  [[nodiscard]] std::vector<Result> correct(Table& rows) const;

 private:
  struct Member {
    static Member load(const Archive& archive);
    /// Returns what the trees add to the column `linear`.
    [[nodiscard]] std::vector<float> predict(Table& rows) const;

    std::vector<float> weights;
    std::unique_ptr<const Predictor> trees;
  };

  void calibrate(const Table& rows, std::span<const float> errors);
  [[nodiscard]] float compute_spread(const Table& rows, Index row) const;

  std::vector<Member> members_;
  /// How much of the linear terms and of the trees to take.
  std::vector<float> shares_ = {0, 0};
  std::vector<double> spread_weights_;
  /// Lower and upper, for each class of reach.
  std::vector<float> margins_;
  float furthest_ = 0;
};

}  // namespace halocline::series
