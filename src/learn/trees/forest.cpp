#include "learn/trees/forest.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <span>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "learn/gathered_rows.h"
#include "learn/trees/tree_grower.h"
#include "learn/trees/tree_predictor.h"

namespace halocline {
namespace {

void append(TreeEnsemble& forest, std::span<const TreeEnsemble::Node> tree) {
  const auto root = static_cast<std::int32_t>(forest.nodes.size());
  forest.roots.push_back(root);
  for (TreeEnsemble::Node node : tree) {
    node.left += root;
    forest.nodes.push_back(node);
  }
}

}  // namespace

std::vector<Setting> ForestOptions::declared() const {
  return {Setting::integer("trees", trees, 1, 2000, "The number of trees"),
          Setting::integer("max_depth", max_depth, 1, 200, "The depth of a tree"),
          Setting::integer("min_samples_split", min_samples_split, 2, 1000000, "The fewest rows that are split"),
          Setting::integer("min_samples_leaf", min_samples_leaf, 1, 1000000, "The fewest rows in a leaf"),
          Setting::choice("max_features", max_features, {"all", "sqrt", "log2"},
                          "The features tried at a split: all, sqrt or log2")};
}

ForestOptions ForestOptions::from(Kind kind, const Settings& settings) {
  return {.kind = kind,
          .trees = settings.integer("trees"),
          .max_depth = settings.integer("max_depth"),
          .min_samples_split = settings.integer("min_samples_split"),
          .min_samples_leaf = settings.integer("min_samples_leaf"),
          .max_features = settings.text("max_features")};
}

std::unique_ptr<const Predictor> Forest::fit(const mpi::Communicator& world, TrainingSet rows, Random random) const {
  rows = gathered(world, rows);
  Binning binning = Binning::fit({}, rows, 256, random.branch(-1));
  const std::vector<std::uint8_t> bins = binning.bin_rows(rows.features);
  // Summing departures from the mean keeps a float's precision for the part that varies.
  const auto mean = static_cast<float>(std::reduce(rows.targets.begin(), rows.targets.end(), 0.0) /
                                       static_cast<double>(rows.targets.size()));
  for (float& target : rows.targets) target -= mean;

  TreeEnsemble forest;
  forest.gains.resize(binning.columns());
  Progress progress("training", options_.trees);
  const Index turn = world.max(4 * thread_count());
  for (Index first = 0; first < options_.trees; first += turn * world.size()) {
    const Index count = std::min(turn * world.size(), options_.trees - first);
    std::vector<TreeEnsemble> grown(count);
    parallel_for(ceil_div(count - world.rank(), world.size()), [&](Index i) {
      const Index tree = world.rank() + (i * world.size());
      grown[tree] = grow_tree(options_, binning, bins, rows.targets, random.branch(first + tree));
    });
    for (Index tree = 0; tree < count; ++tree) {
      world.broadcast(grown[tree].nodes, static_cast<int>(tree % world.size()));
      world.broadcast(grown[tree].gains, static_cast<int>(tree % world.size()));
      // Growing by doubling would hold the forest twice over.
      if (forest.nodes.empty()) forest.nodes.reserve(options_.trees * max_nodes(options_, rows.features.rows()));
      append(forest, grown[tree].nodes);
      std::ranges::transform(forest.gains, grown[tree].gains, forest.gains.begin(), std::plus());
    }
    progress.advance(count);
  }
  return std::make_unique<TreePredictor>(std::move(binning), std::move(forest), mean,
                                         1 / static_cast<float>(options_.trees));
}

std::unique_ptr<const Predictor> Forest::load(const Archive& archive) const {
  return TreePredictor::load(archive, options_.quantile);
}

Index Forest::fit_bytes(Index /*rows*/, Index all_rows, Index columns) const {
  const Index nodes = options_.trees * max_nodes(options_, all_rows);
  if (nodes > std::numeric_limits<std::int32_t>::max())
    fail("this forest may have over 2^31 nodes; lower its rows or trees");
  return (all_rows * ((9 * columns) + 32 + (thread_count() * (columns + 160)))) +
         (nodes * bytes_of<TreeEnsemble::Node>);
}

}  // namespace halocline
