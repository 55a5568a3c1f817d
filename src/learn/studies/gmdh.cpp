#include "learn/studies/gmdh.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <span>

#include "core/parallel.h"
#include "learn/linear/least_squares.h"
#include "learn/row_model.h"

namespace halocline {
namespace {

constexpr Index kMaxGmdhRows = 5000;
/// The swarm judges powers on this many rows.
constexpr Index kGmdhSwarmRows = 500;
/// Of more inputs, those that do best alone are paired.
constexpr Index kMaxPaired = 24;
/// A unit has the lowest and highest value of each input, four powers, and six weights.
constexpr Index kPowers = 4;
constexpr Index kWeights = 8;
constexpr Index kUnitSize = 14;

/// Writes the terms that a unit weighs. Its inputs keep within a tenth of their range in training.
void get_terms(const double* unit, bool powers, double x, double y, std::span<double> terms) {
  const auto scaled = [](double value, const double* range) {
    return range[1] > range[0] ? std::clamp((value - range[0]) / (range[1] - range[0]), -0.1, 1.1) : 0;
  };
  x = scaled(x, unit);
  y = scaled(y, unit + 2);
  if (!powers) {
    std::ranges::copy(std::array{1.0, x, y, x * y, x * x, y * y}, terms.begin());
    return;
  }
  // Powers need a positive base.
  x = std::log(0.5 + x);
  y = std::log(0.5 + y);
  const double* power = unit + kPowers;
  std::ranges::copy(std::array{1.0, std::exp(power[0] * x), std::exp(power[1] * y),
                               std::exp((power[2] * x) + (power[3] * y)), 0.0, 0.0},
                    terms.begin());
}

double unit_value(const double* unit, bool powers, double x, double y) {
  std::array<double, kUnitSize - kWeights> terms{};
  get_terms(unit, powers, x, y, terms);
  return affine(unit + kWeights, std::span(terms).subspan(1));
}

/// The shape says whether units have powers, and then each one's two inputs. The last unit is the answer.
double evaluate_unit(const RowFormula& formula, std::span<const double> row) {
  std::vector<double> values(row.begin(), row.end());
  for (std::size_t unit = 0; unit * kUnitSize < formula.weights.size(); ++unit)
    values.push_back(unit_value(&formula.weights[unit * kUnitSize], formula.shape[0] != 0,
                                values[formula.shape[(2 * unit) + 1]], values[formula.shape[(2 * unit) + 2]]));
  return values.back();
}

struct Unit {
  Index first;
  Index second;
  std::array<double, kUnitSize> numbers{};
  double error = 0;
};

/// The inputs and the units so far, each on the training rows and then on the checking ones.
struct Signals {
  explicit Signals(const PartedRows& rows) : values(rows.training.columns), training(rows.training.size()) {
    for (const DenseRows* part : {&rows.training, &rows.checking}) {
      targets.insert(targets.end(), part->targets.begin(), part->targets.end());
      for (std::size_t at = 0; at < part->values.size(); ++at) values[at % values.size()].push_back(part->values[at]);
    }
  }

  [[nodiscard]] double value(const Unit& unit, bool powers, Index row) const {
    return unit_value(unit.numbers.data(), powers, values[unit.first][row], values[unit.second][row]);
  }
  [[nodiscard]] double error(const Unit& unit, bool powers, Range rows) const {
    double sum = 0;
    for (Index row = rows.first; row < rows.last; ++row) sum += std::pow(value(unit, powers, row) - targets[row], 2);
    return sum;
  }
  void weigh(Unit& unit, bool powers, Index rows) const {
    const auto row_terms = [&](Index row, std::span<double> terms) {
      get_terms(unit.numbers.data(), powers, values[unit.first][row], values[unit.second][row], terms);
      return targets[row];
    };
    std::ranges::copy(NormalEquations(rows, kUnitSize - kWeights, row_terms).solve(1e-6), &unit.numbers[kWeights]);
  }

  void fit(Unit& unit, const std::optional<SwarmOptions>& swarm, Random random) const {
    const auto [x_low, x_high] = std::ranges::minmax(values[unit.first]);
    const auto [y_low, y_high] = std::ranges::minmax(values[unit.second]);
    unit.numbers = {x_low, x_high, y_low, y_high};
    if (swarm) {
      const auto cost = [&](std::span<const double> powers) {
        std::ranges::copy(powers, &unit.numbers[kPowers]);
        weigh(unit, true, std::min(training, kGmdhSwarmRows));
        return error(unit, true, {0, std::min(training, kGmdhSwarmRows)});
      };
      std::ranges::copy(minimise_by_tfwo(cost, kWeights - kPowers, -4, 4, *swarm, random), &unit.numbers[kPowers]);
    }
    weigh(unit, swarm.has_value(), training);
    unit.error = error(unit, swarm.has_value(), {training, std::ssize(targets)});
  }

  /// Fits the units, and keeps the best.
  void select(std::vector<Unit>& units, Index kept, const std::optional<SwarmOptions>& swarm, Random random) const {
    parallel_for(std::ssize(units), [&](Index at) { fit(units[at], swarm, random.branch(at)); });
    std::ranges::stable_sort(units, {}, &Unit::error);
    units.resize(std::min(kept, std::ssize(units)));
  }

  std::vector<std::vector<double>> values;
  std::vector<double> targets;
  Index training;
};

}  // namespace

std::vector<Setting> GmdhOptions::declared() const {
  std::vector<Setting> settings = {Setting::integer("width", width, 1, 64, "The units that a layer keeps"),
                                   Setting::integer("layers", layers, 1, 20, "The most layers")};
  if (swarm) std::ranges::copy(swarm->declared(), std::back_inserter(settings));
  return settings;
}

GmdhOptions GmdhOptions::from(const Settings& settings) {
  const bool powers = std::ranges::contains(settings.all(), "population", &Setting::name);
  return {settings.integer("width"), settings.integer("layers"),
          powers ? std::optional(SwarmOptions::from(settings)) : std::nullopt};
}

std::unique_ptr<const Predictor> Gmdh::fit_here(TrainingSet rows, Random random) const {
  PartedRows parted = PartedRows::of(rows, kMaxGmdhRows, random.branch(-1));
  Signals signals(parted);
  std::vector<Unit> inputs(rows.features.columns());
  for (Index column = 0; column < std::ssize(inputs); ++column) inputs[column] = {column, column};
  signals.select(inputs, kMaxPaired, std::nullopt, random);

  const bool powers = options_.swarm.has_value();
  RowFormula formula{{powers ? 1 : 0}};
  std::vector<Index> offered;
  double least = HUGE_VAL;
  for (Index layer = 0; layer < options_.layers; ++layer) {
    const Index newest = std::ssize(offered);
    for (const Unit& input : inputs) offered.push_back(input.first);
    std::vector<Unit> units;
    for (Index one = 0; one < (layer == 0 ? std::ssize(offered) : newest); ++one) {
      for (Index other = offered.size() > 1 ? one + 1 : one; other < std::ssize(offered); ++other)
        units.push_back({offered[one], offered[other]});
    }
    // The swarm is slow, so quadratics pick the pairs that it gets.
    signals.select(units, options_.width, std::nullopt, random);
    if (powers) signals.select(units, options_.width, options_.swarm, random.branch(layer));
    if (layer > 0 && !(units.front().error < 0.995 * least)) break;
    least = units.front().error;
    offered.clear();
    for (const Unit& unit : units | std::views::reverse) {
      std::vector<double> values(signals.targets.size());
      for (Index row = 0; row < std::ssize(values); ++row) values[row] = signals.value(unit, powers, row);
      offered.push_back(std::ssize(signals.values));
      signals.values.push_back(std::move(values));
      formula.shape.insert(formula.shape.end(), {unit.first, unit.second});
      formula.weights.insert(formula.weights.end(), unit.numbers.begin(), unit.numbers.end());
    }
  }
  return std::make_unique<RowPredictor>(std::move(parted.scaling), std::move(formula), evaluate_unit);
}

std::unique_ptr<const Predictor> Gmdh::load(const Archive& archive) const {
  return RowPredictor::load(archive, evaluate_unit, [](const RowFormula& formula, Index columns) {
    const Index units = std::ssize(formula.shape) / 2;
    const auto looks_back = [&](Index at) {
      return formula.shape[at + 1] >= 0 && formula.shape[at + 1] < columns + (at / 2);
    };
    return formula.shape.size() % 2 == 1 && std::ssize(formula.weights) == units * kUnitSize &&
           std::ranges::all_of(std::views::iota(Index{0}, 2 * units), looks_back);
  });
}

}  // namespace halocline
