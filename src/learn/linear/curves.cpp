#include "learn/linear/curves.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "learn/correlation.h"
#include "learn/linear/least_squares.h"

namespace halocline {
namespace {

/// The columns to multiply.
using Term = std::vector<Index>;

struct Formula {
  /// On standardised columns.
  [[nodiscard]] double value(const Table& scores, Index row, std::span<double> products) const {
    double sum = 0;
    for (std::size_t term = 0; term < terms.size(); ++term) {
      products[term] = 1;
      for (const Index column : terms[term]) products[term] *= scores.data(column)[row];
      sum += weights[term] * products[term];
    }
    return exponential ? std::exp(std::min(sum, 40.0)) : sum;
  }

  Scaling scaling;
  std::vector<Term> terms;
  std::vector<double> weights;
  bool exponential = false;
};

class CurvePredictor final : public Predictor {
 public:
  explicit CurvePredictor(Formula formula) : formula_(std::move(formula)) {}

  [[nodiscard]] Index columns() const override { return std::ssize(formula_.scaling.columns); }

  void predict(const Table& features, std::span<float> predictions) const override {
    Table scores = features;
    for (Index column = 0; column < columns(); ++column)
      std::ranges::transform(features.column(column), scores.data(column), formula_.scaling.columns[column]);
    std::vector<double> products(formula_.terms.size());
    for (Index row = 0; row < features.rows(); ++row)
      predictions[row] = formula_.scaling.target.restored(static_cast<float>(formula_.value(scores, row, products)));
  }

  void save(Archive& archive) const override {
    formula_.scaling.save(archive);
    archive.put("weights", formula_.weights);
    archive.put_number("exponential", formula_.exponential ? 1 : 0);
    for (std::size_t i = 0; i < formula_.terms.size(); ++i)
      archive.put("terms/" + std::to_string(i), formula_.terms[i]);
  }

 private:
  Formula formula_;
};

std::vector<Term> get_terms(std::span<const Index> columns, Index degree, Index rows) {
  // The constant comes first, and every term is followed later by its products with one more column.
  const auto build = [&](bool mixed, Index most) {
    std::vector<Term> terms = {{}};
    for (std::size_t at = 0; at < terms.size() && std::ssize(terms) <= most; ++at) {
      const Term term = terms[at];
      for (const Index column : std::ssize(term) < degree ? columns : std::span<const Index>()) {
        if (!term.empty() && (mixed ? column < term.back() : column != term.back())) continue;
        terms.push_back(term);
        terms.back().push_back(column);
      }
    }
    return terms;
  };
  const Index bearable = std::min<Index>(rows / 4, 300);
  const std::vector<Term> mixed = build(true, bearable);
  return std::ssize(mixed) <= bearable ? mixed : build(false, 1 + (degree * std::ssize(columns)));
}

std::vector<Index> columns_to_use(const TrainingSet& rows, bool best_only) {
  std::vector<Index> columns(rows.features.columns());
  std::ranges::iota(columns, 0);
  const auto strength = [&](Index column) {
    return std::fmax(0, std::abs(pearson(rows.features.column(column), rows.targets)));
  };
  return best_only ? std::vector{std::ranges::max(columns, {}, strength)} : columns;
}

/// Gauss-Newton steps, halved until they help. A polynomial needs one.
void fit_weights(const TrainingSet& rows, Formula& formula) {
  std::vector<double> products(formula.terms.size());
  const auto squared_error = [&] {
    double total = 0;
    for (Index row = 0; row < rows.features.rows(); ++row)
      total += std::pow(formula.value(rows.features, row, products) - rows.targets[row], 2);
    return total;
  };
  formula.weights.assign(formula.terms.size(), 0);
  for (Index round = 0; round < (formula.exponential ? 30 : 1); ++round) {
    const std::vector<double> step =
        least_squares(rows.features.rows(), std::ssize(products), [&](Index row, std::span<double> slopes) {
          const double value = formula.value(rows.features, row, slopes);
          for (double& slope : slopes) slope *= formula.exponential ? value : 1;
          return rows.targets[row] - value;
        });
    const double before = squared_error();
    const std::vector<double> start = formula.weights;
    double after = HUGE_VAL;
    for (int halvings = 0; halvings < 40 && after > before; ++halvings) {
      for (std::size_t i = 0; i < step.size(); ++i) formula.weights[i] = start[i] + std::ldexp(step[i], -halvings);
      after = squared_error();
    }
    if (after > before * (1 - 1e-7)) break;
  }
}

}  // namespace

std::unique_ptr<const Predictor> Curve::fit_here(TrainingSet rows, Random /*random*/) const {
  Formula formula{.terms = get_terms(columns_to_use(rows, options_.best_input), options_.degree, rows.features.rows()),
                  .weights = options_.published,
                  .exponential = options_.exponential};
  if (!options_.published.empty()) {
    formula.scaling.columns.resize(rows.features.columns());
    return std::make_unique<CurvePredictor>(std::move(formula));
  }
  const std::vector<float> targets = rows.targets;
  formula.scaling = Scaling::take_from(rows);
  if (options_.exponential) {
    // An exponential cannot be shifted, so the targets are only divided by their mean.
    const float mean = formula.scaling.target.mean;
    formula.scaling.target = {0, mean};
    std::ranges::transform(targets, rows.targets.begin(), [&](float target) { return mean == 0 ? 0 : target / mean; });
  }
  fit_weights(rows, formula);
  return std::make_unique<CurvePredictor>(std::move(formula));
}

std::unique_ptr<const Predictor> Curve::load(const Archive& archive) const {
  Formula formula{.scaling = Scaling::load(archive),
                  .weights = archive.get<double>("weights"),
                  .exponential = archive.number("exponential") != 0};
  while (formula.terms.size() < formula.weights.size()) {
    formula.terms.push_back(archive.get<Index>("terms/" + std::to_string(formula.terms.size())));
    for (const Index column : formula.terms.back())
      Archive::require(column >= 0 && column < std::ssize(formula.scaling.columns), "terms");
  }
  return std::make_unique<CurvePredictor>(std::move(formula));
}

}  // namespace halocline
