#include "learn/neural/training.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>

#include "core/checkpoints.h"
#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/phases.h"
#include "core/stored_numbers.h"
#include "core/vectors.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

/// An untrained network has a loss of 1.
constexpr double kWorstLoss = 1e4;
constexpr double kWorstFinalLoss = 20;
constexpr double kLossMemory = 32;
constexpr double kWarmUpShare = 0.05;
constexpr const char* kCheckpoint = "network";

/// Streams of random numbers.
constexpr Index kStart = 0;
constexpr Index kOrder = 1;
constexpr Index kNoise = 2;

/// The sum of the squared errors. Collective.
double compute_misfit(const mpi::Communicator& world, const Network& network, const Weights& weights,
                      const MicroBatches& micro_batches) {
  std::vector<float> squares(ceil_div(micro_batches.count - world.rank(), world.size()));
  parallel_for(std::ssize(squares), [&](Index own) {
    const std::vector<float> micro_batch = micro_batches.own(own);
    const Batch batch = micro_batches.layout.make_batch(micro_batch);
    std::vector<float> estimates(batch.targets.size());
    network.predict(weights, batch, estimates);
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      const float error = estimates[i] - batch.targets[i];
      if (!std::isnan(batch.targets[i])) squares[own] += error * error;
    }
  });
  mpi::ExactSum sum;
  for (const float part : squares) sum.add(std::isfinite(part) ? part : std::numeric_limits<float>::max());
  return sum.total(world);
}

}  // namespace

std::vector<Setting> TrainingOptions::declared() const {
  return {Setting::integer("epochs", epochs, 1, 100000, "The most passes over the examples"),
          Setting::integer("batch", batch, 1, 65536, "The examples in a step, over all ranks"),
          Setting::real("learning_rate", learning_rate, 1e-7, 1000, "AdamW's largest step"),
          Setting::real("weight_decay", weight_decay, 0, 10, "AdamW's pull of the weights toward zero"),
          Setting::integer("anneal", anneal ? 1 : 0, 0, 1, "1 to warm the rate up, and then lower it along a cosine")};
}

TrainingOptions TrainingOptions::from(const Settings& settings) {
  return {settings.integer("epochs"), settings.integer("batch"), settings.real("learning_rate"),
          settings.real("weight_decay"), settings.integer("anneal") == 1};
}

Index TrainingOptions::micro_batch_examples(Index most) const { return ceil_div(batch, 2 * ceil_div(batch, 2 * most)); }

Training::Training(const mpi::Communicator& world, const Network& network, const MicroBatches& micro_batches,
                   const TrainingOptions& options, const EarlyStopping& ending, Random random)
    : world_(world),
      network_(&network),
      micro_batches_(&micro_batches),
      options_(&options),
      ending_(&ending),
      random_(random),
      batch_micro_batches_(
          std::max<Index>(1, std::min(ceil_div(options.batch, micro_batches.layout.examples), micro_batches.count))),
      epoch_steps_(micro_batches.count / batch_micro_batches_),
      optimizer_(world, network, network.initial_weights(random.branch(kStart)), options.weight_decay),
      kept_{optimizer_.weights()} {}

bool Training::finished() const {
  const bool stalled = ending_->held_out.count > 0 && steps() - best_step_ >= ending_->patience * epoch_steps_;
  return stalled || steps() >= planned_steps();
}

/// A run of consecutive micro-batches, since that is spread evenly over any number of ranks. Each epoch cuts and orders
/// the runs anew.
std::vector<Index> Training::next_batch() const {
  const Random epoch = random_.branch(kOrder).branch(steps() / epoch_steps_);
  Index stride = 1 + epoch.below(epoch_steps_, 0);
  while (std::gcd(stride, epoch_steps_) != 1) ++stride;
  const Index first = epoch.below(micro_batches_->count, 1) + (steps() * stride % epoch_steps_ * batch_micro_batches_);
  std::vector<Index> batch(batch_micro_batches_);
  for (Index i = 0; i < batch_micro_batches_; ++i) batch[i] = (first + i) % micro_batches_->count;
  return batch;
}

double Training::next_rate() const {
  if (!options_->anneal) return options_->learning_rate;
  const double done = (static_cast<double>(steps()) + 0.5) / static_cast<double>(planned_steps());
  return options_->learning_rate * std::min(1.0, done / kWarmUpShare) * (1 + std::cos(std::numbers::pi * done)) / 2;
}

void Training::step() {
  const Random noise = random_.branch(kNoise).branch(steps());
  const double loss = optimizer_.step(*micro_batches_, next_batch(), next_rate(), noise).mean();
  loss_ += (loss - loss_) / std::min(kLossMemory, static_cast<double>(steps()));
  if (ending_->held_out.count == 0) {
    add_to_snapshot();
  } else if (steps() % epoch_steps_ == 0) {
    keep_if_best();
  }
  if (std::isnan(loss) || loss > kWorstLoss || (finished() && loss_ > kWorstFinalLoss)) {
    fail(
        "the network's loss went to {} in step {}; lower the rate, as with --set learning_rate={:.1g}, and look for "
        "wild values in the input",
        std::isnan(loss) ? "NaN" : std::format("{:.3g}", std::max(loss, loss_)), steps(),
        std::min(1e-3, options_->learning_rate / 10));
  }
}

void Training::add_to_snapshot() {
  const Index stretch = std::max<Index>(1, planned_steps() / (3 * ending_->snapshots));
  const Index late_steps = steps() - 1 - std::max<Index>(0, planned_steps() - (stretch * ending_->snapshots));
  if (late_steps < 0) return;
  if (late_steps % stretch == 0) {
    kept_.resize(late_steps / stretch);
    kept_.push_back(optimizer_.weights());
    return;
  }
  for_lanes(network_->weight_count(), [mean = kept_.back().data(), weight = optimizer_.weights().data(),
                                       share = 1 / static_cast<float>(1 + (late_steps % stretch))](Index i) {
    mean[i] += share * (weight[i] - mean[i]);
  });
}

void Training::keep_if_best() {
  const double misfit = compute_misfit(world_, *network_, optimizer_.weights(), ending_->held_out);
  if (misfit >= best_misfit_) return;
  best_misfit_ = misfit;
  best_step_ = steps();
  kept_ = {optimizer_.weights()};
}

Archive Training::saved() const {
  Archive archive;
  optimizer_.save(archive);
  save_snapshots(kept_, archive);
  archive.put_number("loss", loss_);
  archive.put_number("best misfit", best_misfit_);
  archive.put_number("best step", static_cast<double>(best_step_));
  return archive;
}

void Training::restore(const Archive& archive) {
  optimizer_.restore(archive);
  kept_ = load_snapshots(archive, *network_);
  loss_ = archive.number("loss");
  best_misfit_ = archive.number("best misfit");
  best_step_ = stored_index(archive, "best step");
}

std::vector<Weights> train(const mpi::Communicator& world, const Network& network, const MicroBatches& micro_batches,
                           const TrainingOptions& options, const EarlyStopping& ending, Random random) {
  const PhaseTimer timer(Phase::train);
  Training training(world, network, micro_batches, options, ending, random);
  if (const std::optional<Archive> earlier = checkpoints().find(kCheckpoint)) {
    training.restore(*earlier);
    log_info("training: going on from step {} of {}", training.steps(), training.planned_steps());
  }
  Progress progress("training", training.planned_steps() - training.steps());
  while (!training.finished()) {
    training.step();
    if (checkpoints().is_checkpoint_due()) checkpoints().save_checkpoint(kCheckpoint, training.saved());
    progress.show(std::format("loss {:.3f}", training.loss()));
    progress.advance();
  }
  if (training.steps() < training.planned_steps())
    log_info("training: stopped early, after {} of {} steps", training.steps(), training.planned_steps());
  return training.result();
}

void save_snapshots(std::span<const Weights> snapshots, Archive& archive) {
  for (std::size_t i = 0; i < snapshots.size(); ++i) archive.put(std::format("snapshot {}", i), snapshots[i]);
}

std::vector<Weights> load_snapshots(const Archive& archive, const Network& network) {
  std::vector<Weights> snapshots;
  const auto next_name = [&] { return std::format("snapshot {}", snapshots.size()); };
  while (snapshots.empty() || archive.has(next_name()))
    snapshots.push_back(load_weights(archive, next_name(), network));
  return snapshots;
}

}  // namespace halocline
