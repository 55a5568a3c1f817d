#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/archive.h"
#include "learn/neural/micro_batches.h"

namespace halocline {

/// Data-parallel AdamW. The micro-batches' gradients are summed in fixed point, so every rank holds the same weights,
/// and they are the same for any number of ranks and threads.
class AdamW {
 public:
  /// The network must outlive this.
  AdamW(const mpi::Communicator& world, const Network& network, Weights start, double weight_decay);

  /// The memory that it holds.
  static Index bytes(const Network& network);

  /// One step on the mean gradient of these micro-batches. Returns their misfit before it, which is NaN if anything is
  /// not finite. Collective.
  SquaredError step(const MicroBatches& micro_batches, std::span<const Index> chosen, double rate, Random random);

  [[nodiscard]] const Weights& weights() const { return weights_; }
  [[nodiscard]] Index steps() const { return steps_; }

  void save(Archive& archive) const;
  void restore(const Archive& archive);

 private:
  SquaredError sum_gradients(const MicroBatches& micro_batches, std::span<const Index> chosen, Random random);
  void update(Index targets, double rate);

  mpi::Communicator world_;
  const Network* network_;
  double weight_decay_;
  Weights weights_;
  /// Running means of the gradient and of its square.
  std::vector<float> momentum_;
  std::vector<float> power_;
  Index steps_ = 0;
  /// The gradient, and after it the misfit.
  std::vector<Index> totals_;
  /// One for each thread.
  std::vector<std::vector<float>> gradients_;
};

/// Finite numbers, as many as the network has weights.
Weights load_weights(const Archive& archive, const std::string& name, const Network& network);

}  // namespace halocline
