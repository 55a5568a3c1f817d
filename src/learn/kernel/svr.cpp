#include "learn/kernel/svr.h"

#include <svm.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/parallel.h"
#include "learn/neural/layers.h"

namespace halocline {
namespace {

constexpr Index kFolds = 5;
/// The kernel of this many rows takes 16 MB, and is computed beforehand.
constexpr Index kSearchRows = 1000;

/// Rows in libsvm's form: their columns, or else their number and their kernel with every row.
struct Problem {
  static Problem of(const TrainingSet& rows, double gamma) {
    const Table& table = rows.features;
    const bool precomputed = table.rows() <= kSearchRows;
    const Index width = precomputed ? table.rows() + 1 : table.columns();
    Problem problem{.targets = rows.targets, .gamma = gamma / static_cast<double>(table.columns()), .step = width + 1};
    problem.kernel = precomputed ? PRECOMPUTED : RBF;
    problem.nodes.reserve(table.rows() * problem.step);
    std::vector<float> values(width);
    for (Index row = 0; row < table.rows(); ++row) {
      if (precomputed) {
        problem.kernel_row(table, row, values);
      } else {
        for (Index column = 0; column < width; ++column) values[column] = table.data(column)[row];
      }
      for (int i = 0; i < width; ++i) problem.nodes.push_back({i, values[i]});
      problem.nodes.push_back({-1, 0});
    }
    return problem;
  }

  void kernel_row(const Table& table, Index row, std::span<float> values) const {
    std::ranges::fill(values, 0);
    values[0] = static_cast<float>(row + 1);
    const std::span<float> kernels = values.subspan(1);
    for (Index column = 0; column < table.columns(); ++column) {
      const float* others = table.data(column);
      const float own = others[row];
      for (Index other = 0; other < table.rows(); ++other)
        kernels[other] += (others[other] - own) * (others[other] - own);
    }
    for (float& value : kernels) value = std::exp(static_cast<float>(-gamma) * value);
  }

  std::vector<float> targets;
  double gamma;
  Index step;
  int kernel = RBF;
  std::vector<svm_node> nodes;
};

struct Machine {
  /// The support vectors' rows, with their weights.
  std::vector<std::pair<Index, double>> supports;
  double offset = 0;
};

/// Trains on all rows but those of one fold, or on all for a negative `fold`.
Machine train(Problem& problem, const SvrOptions& options, Index fold) {
  [[maybe_unused]] static const bool silenced = (svm_set_print_string_function([](const char*) {}), true);
  std::vector<svm_node*> rows;
  std::vector<double> targets;
  for (Index row = 0; row < std::ssize(problem.targets); ++row) {
    if (row % kFolds == fold) continue;
    rows.push_back(&problem.nodes[row * problem.step]);
    targets.push_back(problem.targets[row]);
  }
  const svm_problem given{static_cast<int>(rows.size()), targets.data(), rows.data()};
  // Comparing settings needs fewer digits than the final model.
  const svm_parameter parameters{.svm_type = EPSILON_SVR,
                                 .kernel_type = problem.kernel,
                                 .gamma = problem.gamma,
                                 .cache_size = 100,
                                 .eps = fold < 0 ? 1e-3 : 0.05,
                                 .C = options.cost,
                                 .p = options.epsilon,
                                 .shrinking = 1};
  svm_model* model = svm_train(&given, &parameters);
  Machine machine{.offset = -model->rho[0]};
  for (int i = 0; i < model->l; ++i)
    machine.supports.emplace_back((rows[model->sv_indices[i] - 1] - problem.nodes.data()) / problem.step,
                                  model->sv_coef[0][i]);
  svm_free_and_destroy_model(&model);
  return machine;
}

double validation_error(Problem& problem, const SvrOptions& options) {
  std::vector<double> errors(problem.targets.size());
  parallel_for(kFolds, [&](Index fold) {
    const Machine machine = train(problem, options, fold);
    for (Index row = fold; row < std::ssize(errors); row += kFolds) {
      double miss = machine.offset - problem.targets[row];
      for (const auto& [support, weight] : machine.supports)
        miss += weight * problem.nodes[(row * problem.step) + 1 + support].value;
      errors[row] = miss * miss;
    }
  });
  return std::accumulate(errors.begin(), errors.end(), 0.0);
}

SvrOptions searched(const TrainingSet& rows, const SvrOptions& start) {
  SvrOptions best = start;
  double least = HUGE_VAL;
  const auto try_costs = [&](double gamma, const std::vector<double>& costs) {
    Problem problem = Problem::of(rows, gamma);
    SvrOptions trial = start;
    trial.gamma = gamma;
    for (const double cost : costs) {
      trial.cost = cost;
      const double error = validation_error(problem, trial);
      if (error >= least) continue;
      least = error;
      best = trial;
    }
  };
  if (start.search == "study") {
    try_costs(start.gamma, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
  } else {
    for (const double factor : {1.0, 0.3, 3.0}) try_costs(factor * start.gamma, {start.cost});
    try_costs(best.gamma, {start.cost / 3, start.cost * 4});
  }
  return best;
}

/// exp(-gamma |x - s|^2) = exp(2 gamma s.x - gamma |x|^2 - gamma |s|^2), which is one unit of a layer.
std::vector<Layer> get_layers(Machine machine, const Table& rows, double gamma) {
  if (machine.supports.empty()) machine.supports.emplace_back(0, 0);
  const Index units = std::ssize(machine.supports);
  Layer kernels{units, Activation::exponential, std::vector<float>((rows.columns() + 2) * units)};
  Layer sum;
  for (Index unit = 0; unit < units; ++unit) {
    const auto [row, weight] = machine.supports[unit];
    double squares = 0;
    for (Index column = 0; column < rows.columns(); ++column) {
      const double value = rows.data(column)[row];
      kernels.weights[(column * units) + unit] = static_cast<float>(2 * gamma * value);
      squares += value * value;
    }
    kernels.weights[(rows.columns() * units) + unit] = static_cast<float>(-gamma);
    kernels.weights[((rows.columns() + 1) * units) + unit] = static_cast<float>(-gamma * squares);
    sum.weights.push_back(static_cast<float>(weight));
  }
  sum.weights.push_back(static_cast<float>(machine.offset));
  return {kernels, sum};
}

}  // namespace

std::vector<Setting> SvrOptions::declared() const {
  return {Setting::choice("search", search, {"quick", "study", "none"},
                          "quick varies gamma and cost; study tries the costs 1 to 15"),
          Setting::real("cost", cost, 0.001, 1000, "The penalty C on errors"),
          Setting::real("gamma", gamma, 0.0001, 1000, "The kernel's gamma, times the number of features"),
          Setting::real("epsilon", epsilon, 0, 2, "The error that costs nothing, in deviations of the target"),
          Setting::integer("rows", rows, 10, 100000, "The most rows to train on")};
}

SvrOptions SvrOptions::from(const Settings& settings) {
  return {settings.text("search"), settings.real("cost"), settings.real("gamma"), settings.real("epsilon"),
          settings.integer("rows")};
}

std::unique_ptr<const Predictor> Svr::fit_here(TrainingSet rows, Random random) const {
  rows = draw_sample(rows, options_.rows, random.branch(0));
  Scaling scaling = Scaling::take_from(rows);
  const bool searching = options_.search != "none" && rows.features.rows() >= kFolds;
  const SvrOptions chosen = searching ? searched(draw_sample(rows, kSearchRows, random.branch(1)), options_) : options_;
  Problem problem = Problem::of(rows, chosen.gamma);
  return std::make_unique<LayeredPredictor>(std::move(scaling),
                                            get_layers(train(problem, chosen, -1), rows.features, problem.gamma));
}

std::unique_ptr<const Predictor> Svr::load(const Archive& archive) const { return LayeredPredictor::load(archive); }

}  // namespace halocline
