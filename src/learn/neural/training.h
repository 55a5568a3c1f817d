#pragma once

#include <limits>
#include <span>
#include <vector>

#include "core/settings.h"
#include "learn/neural/adamw.h"

namespace halocline {

struct TrainingOptions {
  Index epochs = 100;
  /// In examples, over all ranks.
  Index batch = 32;
  double learning_rate = 0.003;
  double weight_decay = 0.01;
  /// Whether the rate warms up and then falls along a cosine.
  bool anneal = true;

  /// Declares these values as defaults.
  [[nodiscard]] std::vector<Setting> declared() const;
  static TrainingOptions from(const Settings& settings);

  /// How many examples to put in a micro-batch, up to `most`, so that a batch is shared out in even parts.
  [[nodiscard]] Index micro_batch_examples(Index most) const;
};

/// Which weights a training ends with.
struct EarlyStopping {
  /// The last third of the steps is cut into this many stretches, and each gives its mean weights.
  Index snapshots = 1;
  /// If there are any, the result is instead the epoch that fits these best, and training stops after `patience`
  /// epochs without a better one.
  MicroBatches held_out;
  Index patience = 0;
};

/// A training that can be saved between any two steps. Everything that it is given must outlive it.
class Training {
 public:
  Training(const mpi::Communicator& world, const Network& network, const MicroBatches& micro_batches,
           const TrainingOptions& options, const EarlyStopping& ending, Random random);

  [[nodiscard]] Index planned_steps() const { return options_->epochs * epoch_steps_; }
  [[nodiscard]] Index steps() const { return optimizer_.steps(); }
  [[nodiscard]] bool finished() const;
  /// A running mean of the squared error, in standard units.
  [[nodiscard]] double loss() const { return loss_; }
  [[nodiscard]] const std::vector<Weights>& result() const { return kept_; }

  /// Fails, with advice, if the loss is no longer a sane number. Collective.
  void step();

  [[nodiscard]] Archive saved() const;
  void restore(const Archive& archive);

 private:
  [[nodiscard]] std::vector<Index> next_batch() const;
  [[nodiscard]] double next_rate() const;
  void add_to_snapshot();
  void keep_if_best();

  mpi::Communicator world_;
  const Network* network_;
  const MicroBatches* micro_batches_;
  const TrainingOptions* options_;
  const EarlyStopping* ending_;
  Random random_;
  Index batch_micro_batches_;
  Index epoch_steps_;
  AdamW optimizer_;
  std::vector<Weights> kept_;
  double loss_ = 1;
  double best_misfit_ = std::numeric_limits<double>::max();
  Index best_step_ = 0;
};

/// Runs a training to its end, under a progress bar and with checkpoints. Collective.
std::vector<Weights> train(const mpi::Communicator& world, const Network& network, const MicroBatches& micro_batches,
                           const TrainingOptions& options, const EarlyStopping& ending, Random random);

void save_snapshots(std::span<const Weights> snapshots, Archive& archive);
/// At least one.
std::vector<Weights> load_snapshots(const Archive& archive, const Network& network);

}  // namespace halocline
