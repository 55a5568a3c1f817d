#include "learn/trees/boosting.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "core/log.h"
#include "core/parallel.h"
#include "core/vectors.h"
#include "learn/trees/tree_predictor.h"
#include "learn/trees/xgboost_booster.h"
#include "learn/trees/xgboost_collective.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

struct BinnedRows {
  std::vector<std::uint8_t> bins;
  std::vector<float> targets;
  std::vector<Index> keys;
};

/// Deals the rows out to the first `workers` ranks like cards. Every tree level waits for the slowest worker, and rows
/// kept by region would load them unevenly. Collective.
BinnedRows redistribute_round_robin(const mpi::Communicator& world, const BinnedRows& rows, Index columns,
                                    int workers) {
  const std::vector<Index> counts = world.all_gather(std::vector{std::ssize(rows.keys)});
  const Index first = std::reduce(counts.begin(), counts.begin() + world.rank());
  const auto moved = [&]<class T>(const std::vector<T>& values, Index width) {
    std::vector<std::vector<T>> outgoing(world.size());
    for (Index row = 0; row < std::ssize(rows.keys); ++row) {
      std::vector<T>& hand = outgoing[(first + row) % workers];
      hand.insert(hand.end(), &values[row * width], &values[row * width] + width);
    }
    std::vector<T> mine;
    for (const auto& part : world.all_to_all(std::move(outgoing))) mine.insert(mine.end(), part.begin(), part.end());
    return mine;
  };
  return {moved(rows.bins, columns), moved(rows.targets, 1), moved(rows.keys, 1)};
}

struct TargetScaling {
  float offset;
  float scale;
};

/// Brings the targets to mean 0 and a deviation near 1, since XGBoost's thresholds are absolute. Collective.
TargetScaling standardise(const mpi::Communicator& world, std::vector<float>& targets) {
  const auto count = static_cast<double>(std::max<Index>(1, world.sum(std::ssize(targets))));
  const auto compute_mean = [&](const auto& term) {
    mpi::ExactSum sum;
    for (const float target : targets) sum.add(term(target));
    return static_cast<float>(sum.total(world) / count);
  };
  const float mean = compute_mean(std::identity());
  const float spread = compute_mean([&](float target) { return std::abs(target - mean); });
  for (float& target : targets) target = spread > 0 ? (target - mean) / spread : 0;
  return {mean, spread};
}

/// Those without a missing value on any rank. Collective.
std::vector<Index> complete_columns(const mpi::Communicator& world, const Table& table) {
  std::vector<Index> missing(table.columns());
  for (Index column = 0; column < table.columns(); ++column)
    missing[column] = std::ranges::count_if(table.column(column), [](float value) { return std::isnan(value); });
  world.reduce(missing, mpi::Reduction::sum);
  std::vector<Index> complete;
  for (Index column = 0; column < table.columns(); ++column) {
    if (missing[column] == 0) complete.push_back(column);
  }
  return complete;
}

TreeEnsemble train(const BoostingOptions& options, const BinnedRows& rows, const Binning& binning,
                   std::span<const Index> complete, Random random) {
  std::vector<Index> bins(binning.columns());
  for (Index column = 0; column < binning.columns(); ++column) bins[column] = binning.bins(column);
  XgboostBooster booster(rows.bins, bins, options.learn_missing ? Missing::learned : Missing::lowest,
                         {{"eta", std::format("{}", options.learning_rate)},
                          {"max_depth", std::to_string(options.max_depth)},
                          {"min_child_weight", std::format("{}", options.min_child_weight)},
                          {"colsample_bytree", std::format("{}", options.column_share)},
                          {"seed", std::to_string(random.below(1 << 30, -1))}},
                         complete);
  std::vector<float> gradients(rows.keys.size());
  std::vector<float> hessians(rows.keys.size());
  const auto sampled_below = static_cast<std::uint64_t>(options.subsample * 0x1p32);
  Progress progress("training", options.trees);
  for (Index tree = 0; tree < options.trees; ++tree) {
    for_lanes(std::ssize(gradients), [predicted = booster.training_predictions().data(), targets = rows.targets.data(),
                                      keys = rows.keys.data(), gradient = gradients.data(), hessian = hessians.data(),
                                      sample = random.branch(tree), sampled_below](Index row) {
      // Multiples of 2^-16 add up without rounding in XGBoost's doubles, so their order does not matter.
      const float error = std::rint((predicted[row] - targets[row]) * 0x1p16F) * 0x1p-16F;
      hessian[row] = (sample.bits(keys[row]) >> 32U) < sampled_below ? 1.0F : 0.0F;
      gradient[row] = error * hessian[row];
    });
    booster.boost(gradients, hessians);
    progress.advance();
  }
  return booster.trees();
}

}  // namespace

std::vector<Setting> BoostingOptions::declared() const {
  return {Setting::integer("trees", trees, 1, 10000, "The number of trees"),
          Setting::real("learning_rate", learning_rate, 0.001, 1, "The share of each tree that is kept"),
          Setting::integer("max_depth", max_depth, 1, 12, "The depth of a tree"),
          Setting::real("subsample", subsample, 0.05, 1, "The share of rows that each tree sees"),
          Setting::real("column_share", column_share, 0.05, 1, "The share of features that each tree sees"),
          Setting::real("min_child_weight", min_child_weight, 1, 1e6, "The fewest rows in a leaf"),
          Setting::integer("bins", bins, 4, 256, "The number of levels that each feature is reduced to"),
          Setting::choice("missing", learn_missing ? "learned" : "lowest", {"learned", "lowest"},
                          "Which way a missing feature goes at a split: learned, or lowest"),
          Setting::integer("worker_rows", worker_rows, 1, 1000000000,
                           "The fewest rows for each rank that trains; it changes only the speed")};
}

BoostingOptions BoostingOptions::from(const Settings& settings) {
  return {.trees = settings.integer("trees"),
          .learning_rate = settings.real("learning_rate"),
          .max_depth = settings.integer("max_depth"),
          .subsample = settings.real("subsample"),
          .column_share = settings.real("column_share"),
          .min_child_weight = settings.real("min_child_weight"),
          .bins = settings.integer("bins"),
          .learn_missing = settings.text("missing") == "learned",
          .worker_rows = settings.integer("worker_rows")};
}

BoostingOptions BoostingOptions::hastened(Index factor) const {
  BoostingOptions quick = *this;
  quick.trees = ceil_div(trees, factor);
  quick.learning_rate = 1 - std::pow(1 - learning_rate, static_cast<double>(trees) / static_cast<double>(quick.trees));
  return quick;
}

std::unique_ptr<const Predictor> Boosting::fit(const mpi::Communicator& world, TrainingSet rows, Random random) const {
  const Index total = world.sum(rows.features.rows());
  const TargetScaling scaling = standardise(world, rows.targets);
  Binning binning = Binning::fit(world, rows, options_.bins, random.branch(0));
  TreeEnsemble trees;
  if (scaling.scale > 0) {
    const std::vector<Index> complete =
        options_.learn_missing ? complete_columns(world, rows.features) : std::vector<Index>();
    BinnedRows binned{binning.bin_rows(std::exchange(rows.features, {})), std::move(rows.targets),
                      std::move(rows.keys)};
    const auto workers = static_cast<int>(std::clamp<Index>(total / options_.worker_rows, 1, world.size()));
    if (world.size() > 1) binned = redistribute_round_robin(world, binned, binning.columns(), workers);
    XgboostCollective collective(world, workers);
    if (world.rank() < workers) trees = train(options_, binned, binning, complete, random.branch(1));
    collective.finish();
    world.broadcast(trees.nodes);
    world.broadcast(trees.roots);
    world.broadcast(trees.gains);
  }
  return std::make_unique<TreePredictor>(std::move(binning), std::move(trees), scaling.offset, scaling.scale);
}

std::unique_ptr<const Predictor> Boosting::load(const Archive& archive) const { return TreePredictor::load(archive); }

Index Boosting::fit_bytes(Index rows, Index /*all_rows*/, Index columns) const {
  // First the floats and their bins. Then XGBoost's copies of the bins, its arrays for each row, and its histograms.
  if (options_.learn_missing) columns *= 2;
  const Index histograms = (16 * columns * options_.bins * (1 + thread_count())) << options_.max_depth;
  return (rows * ((6 * columns) + 80)) + histograms + ((options_.trees * 400) << options_.max_depth);
}

}  // namespace halocline
