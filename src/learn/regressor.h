#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/archive.h"
#include "core/random.h"
#include "core/table.h"
#include "mpi/communicator.h"

namespace halocline {

/// This rank's share of the rows to learn from, in any order.
struct TrainingSet {
  TrainingSet(Index columns, Index capacity) : features(columns, capacity) {}

  Table features;
  std::vector<float> targets;
  /// Names each row whatever the rank count. Samples are hashes of it.
  std::vector<Index> keys;
};

/// A fitted regressor. It is immutable, the same on every rank, and may be shared by threads.
class Predictor {
 public:
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  [[nodiscard]] virtual Index columns() const = 0;
  virtual void predict(const Table& features, std::span<float> predictions) const = 0;
  virtual void save(Archive& archive) const = 0;
  /// For each column, how much error its splits remove. Empty for a model without splits.
  [[nodiscard]] virtual std::vector<double> importance() const { return {}; }
};

class Regressor {
 public:
  Regressor() = default;
  Regressor(const Regressor&) = delete;
  Regressor& operator=(const Regressor&) = delete;
  virtual ~Regressor() = default;

  /// The result depends neither on the order of the rows nor on how they are spread. Collective.
  [[nodiscard]] virtual std::unique_ptr<const Predictor> fit(const mpi::Communicator& world, TrainingSet rows,
                                                             Random random) const = 0;

  [[nodiscard]] virtual std::unique_ptr<const Predictor> load(const Archive& archive) const = 0;

  /// The most memory that `fit` holds on a rank that has `rows` of `all_rows`, the rows included.
  [[nodiscard]] virtual Index fit_bytes(Index rows, Index all_rows, Index columns) const = 0;
};

}  // namespace halocline
