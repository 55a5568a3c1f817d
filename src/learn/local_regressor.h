#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "learn/regressor.h"

namespace halocline {

/// A regressor that one process trains. Every rank gathers all rows, and fits the same model.
class LocalRegressor : public Regressor {
 public:
  [[nodiscard]] std::unique_ptr<const Predictor> fit(const mpi::Communicator& world, TrainingSet rows,
                                                     Random random) const final;
  [[nodiscard]] Index fit_bytes(Index rows, Index all_rows, Index columns) const final;

 private:
  /// The rows are in the order of their keys.
  [[nodiscard]] virtual std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const = 0;
};

/// The numbers below `count`, in a random order.
std::vector<Index> shuffled(Index count, Random random);
Table get_rows(const Table& table, std::span<const Index> rows);
TrainingSet get_rows(const TrainingSet& all, std::span<const Index> rows);
/// At most `count` of the rows, in a random order.
TrainingSet draw_sample(const TrainingSet& all, Index count, Random random);

/// Brings values to mean 0 and deviation 1. A missing one becomes the mean.
struct Standardiser {
  static Standardiser of(std::span<const float> values);

  [[nodiscard]] float operator()(float value) const {
    // Further out, powers and distances would overflow.
    constexpr float kFurthest = 1e4F;
    const float score = (value - mean) * (deviation > 0 ? 1 / deviation : 0);
    return std::isnan(score) ? 0 : std::min(std::max(score, -kFurthest), kFurthest);
  }
  [[nodiscard]] float restored(float score) const { return mean + (score * deviation); }

  float mean = 0;
  float deviation = 1;
};

/// A standardiser for each column, and one for the target.
struct Scaling {
  /// Also standardises the rows.
  static Scaling take_from(TrainingSet& rows);
  static Scaling load(const Archive& archive);
  void save(Archive& archive) const;

  std::vector<Standardiser> columns;
  Standardiser target;
};

}  // namespace halocline
