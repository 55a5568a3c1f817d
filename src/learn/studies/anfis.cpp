#include "learn/studies/anfis.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "learn/linear/least_squares.h"
#include "learn/row_model.h"

namespace halocline {
namespace {

constexpr Index kMaxAnfisRows = 10000;
constexpr Index kMaxRules = 64;
/// The rows that each weight of a conclusion needs.
constexpr Index kRowsPerWeight = 4;

using Strengths = std::array<double, kMaxRules>;

/// A rule is its centres, the inverses of its widths, and its conclusion.
Index rule_size(Index columns) { return (3 * columns) + 1; }

/// They add up to 1.
Strengths compute_strengths(const RowFormula& formula, std::span<const double> row) {
  const Index columns = std::ssize(row);
  const Index rules = formula.shape.front();
  Strengths strengths{};
  const std::span<double> used = std::span(strengths).first(rules);
  for (Index rule = 0; rule < rules; ++rule) {
    const double* own = &formula.weights[rule * rule_size(columns)];
    for (Index column = 0; column < columns; ++column)
      used[rule] -= 0.5 * std::pow((row[column] - own[column]) * own[columns + column], 2);
  }
  // Far from all rules, the nearest must still fire.
  const double strongest = std::ranges::max(used);
  double total = 0;
  for (double& strength : used) total += strength = std::exp(strength - strongest);
  for (double& strength : used) strength /= total;
  return strengths;
}

double conclusion(const RowFormula& formula, Index rule, std::span<const double> row) {
  return affine(&formula.weights[(rule * rule_size(std::ssize(row))) + (2 * row.size())], row);
}

double output(const RowFormula& formula, std::span<const double> row) {
  const Strengths strengths = compute_strengths(formula, row);
  double sum = 0;
  for (Index rule = 0; rule < formula.shape.front(); ++rule) sum += strengths[rule] * conclusion(formula, rule, row);
  return sum;
}

/// By k-means, from the first rows, which are in a random order.
RowFormula clustered(const DenseRows& rows, Index rules) {
  const Index columns = rows.columns;
  RowFormula formula{{rules},
                     std::vector<double>(rules * rule_size(columns), 1.5 / std::sqrt(std::max<Index>(2, columns) / 2))};
  for (Index rule = 0; rule < rules; ++rule) std::ranges::copy(rows[rule], &formula.weights[rule * rule_size(columns)]);
  for (Index round = 0; round < 10; ++round) {
    std::vector<double> counts(rules);
    RowFormula next = formula;
    for (Index row = 0; row < rows.size(); ++row) {
      const Strengths strengths = compute_strengths(formula, rows[row]);
      const Index rule = std::ranges::max_element(strengths) - strengths.begin();
      double* centre = &next.weights[rule * rule_size(columns)];
      ++counts[rule];
      for (Index column = 0; column < columns; ++column)
        centre[column] += (rows[row][column] - centre[column]) / counts[rule];
    }
    formula = std::move(next);
  }
  return formula;
}

void solve_conclusions(const DenseRows& rows, RowFormula& formula) {
  const Index rules = formula.shape.front();
  const Index width = rows.columns + 1;
  const NormalEquations equations(rows.size(), rules * width, [&](Index row, std::span<double> terms) {
    const Strengths strengths = compute_strengths(formula, rows[row]);
    for (Index rule = 0; rule < rules; ++rule) {
      terms[rule * width] = strengths[rule];
      std::ranges::transform(rows[row], &terms[(rule * width) + 1],
                             [&](double value) { return strengths[rule] * value; });
    }
    return rows.targets[row];
  });
  const std::vector<double> weights = equations.solve(0.01);
  for (Index rule = 0; rule < rules; ++rule)
    std::copy_n(&weights[rule * width], width, &formula.weights[(rule * rule_size(rows.columns)) + (2 * rows.columns)]);
}

/// Moves the memberships this far, against the gradient of the squared error.
void move_memberships(const DenseRows& rows, double distance, RowFormula& formula) {
  const Index columns = rows.columns;
  std::vector<double> gradient(formula.weights.size());
  for (Index row = 0; row < rows.size(); ++row) {
    const Strengths strengths = compute_strengths(formula, rows[row]);
    const double value = output(formula, rows[row]);
    for (Index rule = 0; rule < formula.shape.front(); ++rule) {
      const double pull =
          (value - rows.targets[row]) * strengths[rule] * (conclusion(formula, rule, rows[row]) - value);
      for (Index column = 0, at = rule * rule_size(columns); column < columns; ++column, ++at) {
        const double offset = rows[row][column] - formula.weights[at];
        const double sharpness = formula.weights[at + columns];
        gradient[at] += pull * offset * sharpness * sharpness;
        gradient[at + columns] -= pull * offset * offset * sharpness;
      }
    }
  }
  double squares = 0;
  for (const double slope : gradient) squares += slope * slope;
  for (std::size_t at = 0; at < gradient.size() && squares > 0; ++at)
    formula.weights[at] -= distance * gradient[at] / std::sqrt(squares);
}

}  // namespace

std::vector<Setting> AnfisOptions::declared() const {
  return {Setting::integer("rules", rules, 1, kMaxRules, "The most fuzzy rules; few rows bear fewer"),
          Setting::integer("epochs", epochs, 1, 100000, "The most steps")};
}

AnfisOptions AnfisOptions::from(const Settings& settings) {
  return {settings.integer("rules"), settings.integer("epochs")};
}

std::unique_ptr<const Predictor> Anfis::fit_here(TrainingSet rows, Random random) const {
  constexpr Index kPatience = 10;
  auto [scaling, training, checking] = PartedRows::of(rows, kMaxAnfisRows, random);
  RowFormula formula = clustered(
      training, std::clamp<Index>(training.size() / (kRowsPerWeight * (training.columns + 1)), 1, options_.rules));
  RowFormula best;
  double least = HUGE_VAL;
  double last = HUGE_VAL;
  double distance = 0.2;
  for (Index epoch = 0, best_epoch = 0; epoch < options_.epochs && epoch - best_epoch <= kPatience; ++epoch) {
    solve_conclusions(training, formula);
    if (const double error = squared_error(output, formula, checking); epoch == 0 || error < least) {
      least = error;
      best = formula;
      best_epoch = epoch;
    }
    const double error = squared_error(output, formula, training);
    distance *= error < std::exchange(last, error) ? 1.1 : 0.5;
    move_memberships(training, distance, formula);
  }
  return std::make_unique<RowPredictor>(std::move(scaling), std::move(best), output);
}

std::unique_ptr<const Predictor> Anfis::load(const Archive& archive) const {
  return RowPredictor::load(archive, output, [](const RowFormula& formula, Index columns) {
    return formula.shape.size() == 1 && formula.shape[0] > 0 && formula.shape[0] <= kMaxRules &&
           std::ssize(formula.weights) == formula.shape[0] * rule_size(columns);
  });
}

}  // namespace halocline
