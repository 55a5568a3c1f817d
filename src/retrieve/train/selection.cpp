#include "retrieve/train/selection.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "evaluate/masking/table_splits.h"
#include "evaluate/scoring/table_scores.h"
#include "evaluate/scoring/table_tasks.h"
#include "learn/correlation.h"
#include "learn/local_regressor.h"
#include "learn/trees/boosting.h"

namespace halocline {
namespace {

/// 1 for each column that is used.
using Genes = std::vector<std::uint8_t>;

constexpr Index kTournament = 3;
constexpr double kCrossoverChance = 0.7;

std::vector<Index> best_correlated(const TrainingSet& rows, const SelectionOptions& options) {
  const auto correlation = options.method == SelectionOptions::Method::pearson ? pearson : spearman;
  std::vector<double> strengths(rows.features.columns());
  std::vector<Index> columns(strengths.size());
  std::ranges::iota(columns, 0);
  for (const Index column : columns)
    strengths[column] = std::fmax(0, std::abs(correlation(rows.features.column(column), rows.targets)));
  std::ranges::stable_sort(columns, {}, [&](Index column) { return -strengths[column]; });
  columns.resize(std::min(options.keep, std::ssize(columns)));
  std::ranges::sort(columns);
  return columns;
}

std::vector<Index> get_columns(const Genes& genes) {
  std::vector<Index> columns;
  for (Index column = 0; column < std::ssize(genes); ++column) {
    if (genes[column] != 0) columns.push_back(column);
  }
  return columns;
}

TrainingSet with_columns(const TrainingSet& rows, std::span<const Index> columns) {
  TrainingSet part(std::ssize(columns), rows.features.rows());
  part.features.set_rows(rows.features.rows());
  for (Index at = 0; at < std::ssize(columns); ++at)
    std::ranges::copy(rows.features.column(columns[at]), part.features.data(at));
  part.targets = rows.targets;
  part.keys = rows.keys;
  return part;
}

/// Scores subsets, each once.
class SubsetScorer {
 public:
  SubsetScorer(const TrainingSet& rows, const Fold& fold, Random random)
      : taught_(get_rows(rows, fold.train)), watched_(get_rows(rows, fold.test)), random_(random) {}

  /// Sorts by error, the least first. Collective.
  void rank(const mpi::Communicator& world, std::vector<Genes>& population) {
    std::vector<Genes> unseen;
    for (const Genes& genes : population) {
      if (errors_.emplace(genes, 0).second) unseen.push_back(genes);
    }
    const auto errors =
        distributed_map(world, std::ssize(unseen), [&](Index i) { return std::vector{compute_error(unseen[i])}; });
    for (std::size_t i = 0; i < unseen.size(); ++i) errors_[unseen[i]] = errors[i].front();
    std::ranges::stable_sort(population, {}, [&](const Genes& genes) { return errors_.at(genes); });
  }

 private:
  [[nodiscard]] float compute_error(const Genes& genes) const {
    const std::vector<Index> columns = get_columns(genes);
    const Boosting quick({.trees = 30, .learning_rate = 0.2, .max_depth = 4, .subsample = 1, .bins = 32});
    std::vector<float> predicted(watched_.targets.size());
    quick.fit({}, with_columns(taught_, columns), random_)
        ->predict(with_columns(watched_, columns).features, predicted);
    return static_cast<float>(TableScores::of(watched_.targets, predicted).rmse);
  }

  TrainingSet taught_;
  TrainingSet watched_;
  Random random_;
  std::map<Genes, float> errors_;
};

/// Flips each gene with this chance, and leaves at least one on.
void mutate(Genes& genes, double chance, Random random) {
  for (Index i = 0; i < std::ssize(genes); ++i) {
    if (random.uniform(i) < chance) genes[i] = genes[i] == 0 ? 1 : 0;
  }
  if (!std::ranges::contains(genes, 1)) genes[random.below(std::ssize(genes), -1)] = 1;
}

/// `ranked` has the fittest first, so a tournament's winner is the lowest of its draws.
Genes get_child(std::span<const Genes> ranked, Random random) {
  Index draw = 0;
  const auto winner = [&] {
    Index best = std::ssize(ranked);
    for (Index i = 0; i < kTournament; ++i) best = std::min(best, random.below(std::ssize(ranked), draw++));
    return ranked[best];
  };
  Genes child = winner();
  const Genes other = winner();
  if (random.uniform(draw) < kCrossoverChance) {
    const auto [first, last] =
        std::minmax({random.below(std::ssize(child) + 1, draw + 1), random.below(std::ssize(child) + 1, draw + 2)});
    std::copy(other.begin() + first, other.begin() + last, child.begin() + first);
  }
  mutate(child, 1 / static_cast<double>(child.size()), random.branch(-1));
  return child;
}

std::vector<Index> evolved(const mpi::Communicator& world, const TrainingSet& rows, std::span<const Index> groups,
                           const SelectionOptions& options, Random random) {
  Fold fold = random_holdout(groups, 0.25, random.branch(-1));
  // A lone group cannot be split, but its rows can.
  if (fold.test.empty()) fold = random_holdout(rows.keys, 0.25, random.branch(-1));
  SubsetScorer judge(rows, fold, random.branch(-2));
  std::vector<Genes> population(options.population, Genes(rows.features.columns()));
  for (Index i = 0; i < options.population; ++i) mutate(population[i], 0.5, random.branch(0).branch(i));
  judge.rank(world, population);
  for (Index generation = 1; generation <= options.generations; ++generation) {
    std::vector<Genes> next = {population.front()};
    while (next.size() < population.size())
      next.push_back(get_child(population, random.branch(generation).branch(std::ssize(next))));
    population = std::move(next);
    judge.rank(world, population);
  }
  return get_columns(population.front());
}

}  // namespace

std::vector<Index> select_columns(const mpi::Communicator& world, const TrainingSet& rows,
                                  std::span<const Index> groups, const SelectionOptions& options, Random random) {
  using enum SelectionOptions::Method;
  if (options.method == none) return get_columns(Genes(rows.features.columns(), 1));
  return options.method == genetic ? evolved(world, rows, groups, options, random) : best_correlated(rows, options);
}

}  // namespace halocline
