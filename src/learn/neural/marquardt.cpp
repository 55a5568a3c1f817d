#include "learn/neural/marquardt.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/error.h"
#include "learn/linear/least_squares.h"
#include "learn/row_model.h"

namespace halocline {
namespace {

constexpr Index kMaxRows = 10000;
/// A step takes their square in memory, and their cube in time.
constexpr Index kMaxWeights = 2000;

/// The output's constant, and then for each unit its weight in the output, its constant, and its inputs' weights.
Index weight_count(Index hidden, Index columns) { return 1 + (hidden * (columns + 2)); }

double output(const RowFormula& formula, std::span<const double> row) {
  double sum = formula.weights.front();
  for (std::size_t at = 1; at < formula.weights.size(); at += row.size() + 2)
    sum += formula.weights[at] * std::tanh(affine(&formula.weights[at + 1], row));
  return sum;
}

/// Also writes the output's slope in each weight.
double output_and_slopes(std::span<const double> weights, std::span<const double> row, std::span<double> gradients) {
  double sum = weights.front();
  gradients.front() = 1;
  for (std::size_t at = 1; at < weights.size(); at += row.size() + 2) {
    const double unit = std::tanh(affine(&weights[at + 1], row));
    sum += weights[at] * unit;
    gradients[at] = unit;
    gradients[at + 1] = weights[at] * (1 - (unit * unit));
    for (std::size_t column = 0; column < row.size(); ++column)
      gradients[at + 2 + column] = gradients[at + 1] * row[column];
  }
  return sum;
}

/// Raises the damping until a step lowers the error. Returns false if none does.
bool descend(const DenseRows& rows, double& damping, RowFormula& formula) {
  const NormalEquations equations(rows.size(), std::ssize(formula.weights),
                                  [&](Index row, std::span<double> gradients) {
                                    return rows.targets[row] - output_and_slopes(formula.weights, rows[row], gradients);
                                  });
  const double before = squared_error(output, formula, rows);
  while (damping < 1e10) {
    RowFormula moved{.weights = equations.solve(damping)};
    std::ranges::transform(moved.weights, formula.weights, moved.weights.begin(), std::plus());
    const bool better = squared_error(output, moved, rows) < before;
    damping *= better ? 0.3 : 4;
    if (!better) continue;
    formula = std::move(moved);
    return true;
  }
  return false;
}

}  // namespace

std::vector<Setting> MarquardtOptions::declared() const {
  return {
      Setting::integer("hidden", hidden, 1, 2048, "The hidden units"),
      Setting::integer("epochs", epochs, 1, 100000, "The most steps"),
      Setting::integer("patience", patience, 0, 100000, "The steps without gain that stop training, or 0 never to")};
}

MarquardtOptions MarquardtOptions::from(const Settings& settings) {
  return {settings.integer("hidden"), settings.integer("epochs"), settings.integer("patience")};
}

std::unique_ptr<const Predictor> Marquardt::fit_here(TrainingSet rows, Random random) const {
  const Index columns = rows.features.columns();
  RowFormula formula{.weights = std::vector<double>(weight_count(options_.hidden, columns))};
  if (std::ssize(formula.weights) > kMaxWeights)
    fail("mlp would have {} weights, and the limit is {}; give it fewer features or units", formula.weights.size(),
         kMaxWeights);
  auto [scaling, training, checking] = PartedRows::of(rows, kMaxRows, random.branch(0));
  for (Index at = 1; at < std::ssize(formula.weights); ++at) {
    const Index place = (at - 1) % (columns + 2);
    formula.weights[at] = ((2 * random.uniform(at)) - 1) * (place == 0 ? 0.1 : place == 1 ? 1 : 1 / std::sqrt(columns));
  }
  RowFormula best = formula;
  double least = HUGE_VAL;
  double damping = 0.1 * static_cast<double>(training.size());
  for (Index epoch = 0, best_epoch = 0; epoch < options_.epochs && descend(training, damping, formula); ++epoch) {
    if (const double error = squared_error(output, formula, checking); error < least) {
      least = error;
      best = formula;
      best_epoch = epoch;
    }
    if (options_.patience > 0 && epoch - best_epoch >= options_.patience) break;
  }
  return std::make_unique<RowPredictor>(std::move(scaling), std::move(best), output);
}

std::unique_ptr<const Predictor> Marquardt::load(const Archive& archive) const {
  return RowPredictor::load(archive, output, [](const RowFormula& formula, Index columns) {
    return std::ssize(formula.weights) % (columns + 2) == 1;
  });
}

}  // namespace halocline
