#pragma once

#include <functional>
#include <span>
#include <vector>

#include "learn/neural/network.h"
#include "mpi/communicator.h"

namespace halocline {

/// A micro-batch is a few examples that always go through a network together, on one thread: their inputs, and then
/// their targets. What it holds does not depend on the rank count, so neither does its gradient.
struct MicroBatchLayout {
  /// The last micro-batch may have fewer.
  Index examples = 1;
  Index channels = 1;
  /// Of the square images.
  Index side = 1;

  [[nodiscard]] Index pixels() const { return side * side; }
  /// The inputs and targets of one example.
  [[nodiscard]] Index example_size() const { return (channels + 1) * pixels(); }
  [[nodiscard]] Batch make_batch(std::span<const float> micro_batch) const;
};

/// Shuffled examples. Micro-batch n lies on rank n modulo the rank count.
struct MicroBatches {
  MicroBatchLayout layout;
  /// Over all ranks.
  Index count = 0;
  /// This rank's first micro-batch, its second, and so on. Threads call it at once.
  std::function<std::vector<float>(Index)> own;
};

/// Writes the inputs and then the targets of one of this rank's examples. It is called once for each.
using ExampleReader = std::function<void(Index example, std::span<float> values)>;

/// Shuffles all ranks' examples by their keys, and deals them out in micro-batches, so that each rank has the same work
/// in every step wherever the observations lie. `keep` gets this rank's micro-batches in order. Returns the count.
/// Collective.
Index deal(const mpi::Communicator& world, const MicroBatchLayout& layout, std::span<const Index> keys,
           const ExampleReader& read, const std::function<void(std::vector<float>)>& keep, Random random);

/// The same, keeping the micro-batches in memory. Collective.
MicroBatches dealt(const mpi::Communicator& world, const MicroBatchLayout& layout, std::span<const Index> keys,
                   const ExampleReader& read, Random random);

}  // namespace halocline
