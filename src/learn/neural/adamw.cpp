#include "learn/neural/adamw.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <string>
#include <utility>

#include "core/parallel.h"
#include "core/stored_numbers.h"
#include "core/vectors.h"

namespace halocline {
namespace {

/// Sums count in units of 1 / kUnits. A term below kLargestTerm leaves room for 2^13 such micro-batches in a step.
constexpr float kUnits = 0x1p22F;
constexpr float kMaxTerm = 0x1p28F;

/// The places in the totals that follow the gradient.
constexpr Index kSquares = 0;
constexpr Index kTargets = 1;
constexpr Index kFaults = 2;
constexpr Index kTallies = 3;

constexpr float kMomentumKept = 0.9F;
constexpr float kPowerKept = 0.999F;
constexpr float kMinPower = 1e-8F;
constexpr double kMaxGradient = 5;

bool summable(std::span<const float> terms) {
  return std::ranges::count_if(terms, [](float term) { return std::abs(term) < kMaxTerm; }) == std::ssize(terms);
}

}  // namespace

AdamW::AdamW(const mpi::Communicator& world, const Network& network, Weights start, double weight_decay)
    : world_(world),
      network_(&network),
      weight_decay_(weight_decay),
      weights_(std::move(start)),
      momentum_(weights_.size()),
      power_(weights_.size()),
      totals_(weights_.size() + kTallies),
      gradients_(thread_count()) {}

Index AdamW::bytes(const Network& network) {
  // libtorch has a gradient of its own on each thread, and MPI a second copy of the totals.
  return network.weight_count() * (((3 + (3 * thread_count())) * bytes_of<float>)+(2 * bytes_of<Index>));
}

SquaredError AdamW::step(const MicroBatches& micro_batches, std::span<const Index> chosen, double rate, Random random) {
  const SquaredError misfit = sum_gradients(micro_batches, chosen, random);
  ++steps_;
  if (misfit.count > 0) update(misfit.count, rate);
  return misfit;
}

SquaredError AdamW::sum_gradients(const MicroBatches& micro_batches, std::span<const Index> chosen, Random random) {
  std::vector<Index> mine(chosen.begin(), chosen.end());
  std::erase_if(mine, [&](Index micro_batch) { return micro_batch % world_.size() != world_.rank(); });
  std::ranges::fill(totals_, 0);
  const std::span<Index> tallies = std::span(totals_).last(kTallies);
  std::mutex adding;
  parallel_for(std::ssize(mine), [&](Index i) {
    std::vector<float>& gradient = gradients_[thread_slot()];
    gradient.resize(weights_.size());
    const std::vector<float> micro_batch = micro_batches.own(mine[i] / world_.size());
    const SquaredError part =
        network_->gradient(weights_, micro_batches.layout.make_batch(micro_batch), random.branch(mine[i]), gradient);
    const bool valid = part.squares < kMaxTerm && summable(gradient);
    const std::scoped_lock lock(adding);
    tallies[kTargets] += part.count;
    tallies[kFaults] += valid ? 0 : 1;
    if (!valid) return;
    tallies[kSquares] += static_cast<Index>(part.squares * kUnits);
    for_lanes(std::ssize(gradient), [total = totals_.data(), term = gradient.data()](Index k) {
      total[k] += static_cast<Index>(term[k] * kUnits);
    });
  });
  world_.reduce(totals_, mpi::Reduction::sum);
  return {
      tallies[kFaults] > 0 ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(tallies[kSquares]) / kUnits,
      tallies[kTargets]};
}

void AdamW::update(Index targets, double rate) {
  const double to_mean = 1 / (kUnits * static_cast<double>(targets));
  double squares = 0;
  for (const Index total : std::span(totals_).first(weights_.size()))
    squares += static_cast<double>(total) * static_cast<double>(total);
  const double clipping = kMaxGradient / std::max(kMaxGradient, to_mean * std::sqrt(squares));
  // Both running means start at zero, and are scaled up for it.
  const auto stride = static_cast<float>(rate / (1 - std::pow(kMomentumKept, steps_)));
  const auto power_gain = static_cast<float>(1 / (1 - std::pow(kPowerKept, steps_)));
  for_lanes(std::ssize(weights_), [=, total = totals_.data(), weight = weights_.data(), momentum = momentum_.data(),
                                   power = power_.data(), factor = static_cast<float>(to_mean * clipping),
                                   kept = static_cast<float>(1 - (rate * weight_decay_))](Index i) {
    const float slope = factor * static_cast<float>(total[i]);
    momentum[i] = (kMomentumKept * momentum[i]) + ((1 - kMomentumKept) * slope);
    power[i] = (kPowerKept * power[i]) + ((1 - kPowerKept) * slope * slope);
    weight[i] = (kept * weight[i]) - (stride * momentum[i] / (std::sqrt(power_gain * power[i]) + kMinPower));
  });
}

void AdamW::save(Archive& archive) const {
  archive.put("weights", weights_);
  archive.put("momentum", momentum_);
  archive.put("power", power_);
  archive.put_number("steps", static_cast<double>(steps_));
}

void AdamW::restore(const Archive& archive) {
  weights_ = load_weights(archive, "weights", *network_);
  momentum_ = load_weights(archive, "momentum", *network_);
  power_ = load_weights(archive, "power", *network_);
  steps_ = stored_index(archive, "steps");
}

Weights load_weights(const Archive& archive, const std::string& name, const Network& network) {
  Weights weights = archive.get<float>(name);
  Archive::require(std::ssize(weights) == network.weight_count() &&
                       std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); }),
                   name);
  return weights;
}

}  // namespace halocline
