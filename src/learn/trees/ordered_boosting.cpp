#include "learn/trees/ordered_boosting.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "learn/trees/ordered_splits.h"
#include "learn/trees/tree_predictor.h"

namespace halocline {
namespace {

/// The trees take turns among this many random orders.
constexpr Index kOrders = 3;
/// Each prefix is twice the one before it, so their tails hold all but a sixteenth of the rows.
constexpr Index kPrefixes = 4;

struct Split {
  Index column = 0;
  Index last_left_bin = 0;
};

Prefix get_prefix(std::span<const Index> rows, Index body, std::span<const float> targets) {
  Prefix prefix{body, {rows.begin(), rows.end()}};
  for (const Index row : rows) prefix.residuals.push_back(targets[row]);
  return prefix;
}

class Trainer {
 public:
  Trainer(const OrderedBoostingOptions& options, const Binning& binning, const TrainingSet& rows, Random random)
      : options_(options),
        binning_(&binning),
        groups_(binning.bin_rows(rows.features), binning.columns(), options.bins),
        leaves_(rows.targets.size()),
        random_(random) {
    const Index count = rows.features.rows();
    for (Index order = 0; order < kOrders; ++order) {
      const std::vector<Index> places = shuffled(count, random.branch(-1 - order));
      for (Index halvings = 0; halvings < kPrefixes; ++halvings)
        prefixes_.push_back(
            get_prefix(std::span(places).first(count >> halvings), count >> (halvings + 1), rows.targets));
      if (order == 0) whole_ = get_prefix(places, count, rows.targets);
    }
  }

  void add_tree(TreeEnsemble& trees) {
    const Index tree = std::ssize(trees.roots);
    std::ranges::fill(leaves_, 0);
    std::vector<Split> splits;
    for (Index level = 0; level < options_.max_depth; ++level) {
      const Split split = best_split(tree, level);
      const auto last_left_bin = static_cast<std::uint8_t>(split.last_left_bin);
      for (Index row = 0; row < std::ssize(leaves_); ++row) {
        const int right = groups_.bin(row, split.column) > last_left_bin ? 1 : 0;
        leaves_[row] = static_cast<std::uint8_t>((2 * leaves_[row]) + right);
      }
      splits.push_back(split);
    }
    for (Prefix& prefix : prefixes_) learn(prefix);

    const auto root = static_cast<std::int32_t>(trees.nodes.size());
    trees.roots.push_back(root);
    for (std::int32_t node = 1; node < (1 << options_.max_depth); ++node) {
      const Split& split = splits[std::bit_width(static_cast<unsigned>(node)) - 1];
      trees.nodes.push_back({static_cast<std::int16_t>(split.column), static_cast<std::uint8_t>(split.last_left_bin),
                             false, root + (2 * node) - 1, 0});
    }
    for (const float value : learn(whole_)) trees.nodes.push_back({.value = value});
  }

 private:
  /// The noise keeps the first trees from all taking the same splits. It dies away as the model grows.
  [[nodiscard]] double noise_size(Index tree) const {
    double squares = 0;
    for (const float residual : whole_.residuals) squares += residual * residual;
    const auto count = static_cast<double>(leaves_.size());
    const double youth = count * std::exp(-static_cast<double>(tree) * options_.learning_rate);
    return options_.random_strength * std::sqrt(squares / count) * youth / (1 + youth);
  }

  [[nodiscard]] Split best_split(Index tree, Index level) const {
    const std::vector<float> scores =
        groups_.split_scores(std::span(prefixes_).subspan(tree % kOrders * kPrefixes, kPrefixes), leaves_,
                             Index{1} << level, static_cast<float>(options_.l2));
    // Uniform, with the deviation that is asked for.
    const double noise = noise_size(tree) * std::sqrt(12.0);
    const Random draws = random_.branch(tree).branch(level);
    Split best;
    double highest = -HUGE_VAL;
    for (Index column = 0; column < binning_->columns(); ++column) {
      for (Index bin = 0, at = column * options_.bins; bin + 1 < binning_->bins(column); ++bin, ++at) {
        if (scores[at] + noise <= highest) continue;
        const double score = scores[at] + (noise * draws.uniform(at));
        if (score > highest) best = {column, bin};
        highest = std::max(highest, score);
      }
    }
    return best;
  }

  /// Takes the body's leaf values off its residuals, and returns them. Each row of the tail gets those of all before
  /// it.
  std::vector<float> learn(Prefix& prefix) const {
    std::vector<double> sums(Index{1} << options_.max_depth);
    std::vector<double> counts(sums.size(), options_.l2);
    const auto get_value = [&](Index leaf) {
      return static_cast<float>(options_.learning_rate * sums[leaf] / counts[leaf]);
    };
    const auto add = [&](Index leaf, float residual) {
      sums[leaf] += residual;
      counts[leaf] += 1;
    };
    for (Index at = 0; at < prefix.body; ++at) add(leaves_[prefix.rows[at]], prefix.residuals[at]);
    std::vector<float> values(sums.size());
    for (Index leaf = 0; leaf < std::ssize(values); ++leaf) values[leaf] = get_value(leaf);
    for (Index at = 0; at < prefix.body; ++at) prefix.residuals[at] -= values[leaves_[prefix.rows[at]]];
    for (Index at = prefix.body; at < std::ssize(prefix.rows); ++at) {
      const Index leaf = leaves_[prefix.rows[at]];
      add(leaf, std::exchange(prefix.residuals[at], prefix.residuals[at] - get_value(leaf)));
    }
    return values;
  }

  OrderedBoostingOptions options_;
  const Binning* binning_;
  BinGroups groups_;
  std::vector<std::uint8_t> leaves_;
  Random random_;
  std::vector<Prefix> prefixes_;
  /// All rows, for the leaf values of the model itself.
  Prefix whole_;
};

}  // namespace

std::vector<Setting> OrderedBoostingOptions::declared() const {
  return {Setting::integer("trees", trees, 1, 10000, "The number of trees"),
          Setting::real("learning_rate", learning_rate, 0.001, 1, "The share of each tree that is kept"),
          Setting::integer("max_depth", max_depth, 1, 8, "The depth of a tree"),
          Setting::real("l2", l2, 0.01, 1e6, "Shrinks each leaf as this many rows at zero would"),
          Setting::integer("bins", bins, 4, 256, "The number of levels that each feature is reduced to"),
          Setting::real("random_strength", random_strength, 0, 100, "The noise in the first trees' choice of splits")};
}

OrderedBoostingOptions OrderedBoostingOptions::from(const Settings& settings) {
  return {settings.integer("trees"), settings.real("learning_rate"), settings.integer("max_depth"),
          settings.real("l2"),       settings.integer("bins"),       settings.real("random_strength")};
}

std::unique_ptr<const Predictor> OrderedBoosting::fit_here(TrainingSet rows, Random random) const {
  const Standardiser target = Standardiser::of(rows.targets);
  std::ranges::transform(rows.targets, rows.targets.begin(), target);
  Binning binning = Binning::fit({}, rows, options_.bins, random.branch(0));
  Trainer trainer(options_, binning, rows, random.branch(1));
  TreeEnsemble trees;
  while (std::ssize(trees.roots) < options_.trees) trainer.add_tree(trees);
  return std::make_unique<TreePredictor>(std::move(binning), std::move(trees), target.mean, target.deviation);
}

std::unique_ptr<const Predictor> OrderedBoosting::load(const Archive& archive) const {
  return TreePredictor::load(archive);
}

}  // namespace halocline
