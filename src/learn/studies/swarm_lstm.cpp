#include "learn/studies/swarm_lstm.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/error.h"
#include "learn/linear/least_squares.h"
#include "learn/neural/layers.h"

namespace halocline {
namespace {

/// The swarm judges weights on this many rows.
constexpr Index kSwarmRows = 1024;
constexpr Index kMaxRows = 20000;
constexpr Index kWidth = 32;

struct Cells {
  /// For each row, the cells' outputs after the last step.
  [[nodiscard]] std::vector<float> outputs(const Table& scores) const {
    const Index hidden = gates.units / 4;
    const Index channels = gates.inputs() - hidden;
    std::vector<float> in((gates.inputs() + 1) * kWidth, 1);
    std::vector<float> opened((gates.units + 1) * kWidth);
    std::vector<float> memory(hidden * kWidth);
    std::vector<float> all(round_up(scores.rows(), kWidth) * hidden);
    const std::span<float> states = std::span(in).subspan(channels * kWidth, memory.size());
    // tanh(x) is 2 sigmoid(2 x) - 1.
    const float two = 2;
    for (Index first = 0; first < scores.rows(); first += kWidth) {
      std::ranges::fill(memory, 0);
      std::ranges::fill(states, 0);
      for (Index column = 0; column < scores.columns();) {
        for (Index channel = 0; channel < channels; ++channel)
          std::copy_n(scores.data(column++) + first, kWidth, &in[channel * kWidth]);
        gates.forward(in.data(), kWidth, opened.data());
        const std::size_t size = memory.size();
        for (std::size_t at = 0; at < size; ++at)
          memory[at] = (opened[at] * memory[at]) + (opened[size + at] * ((2 * opened[(2 * size) + at]) - 1));
        multiply({&two, 1, 1, 1, 1}, memory.data(), std::ssize(memory), Activation::sigmoid, states.data());
        for (std::size_t at = 0; at < size; ++at) states[at] = opened[(3 * size) + at] * ((2 * states[at]) - 1);
      }
      for (Index cell = 0; cell < hidden; ++cell) {
        for (Index row = 0; row < kWidth; ++row) all[((first + row) * hidden) + cell] = states[(cell * kWidth) + row];
      }
    }
    return all;
  }

  [[nodiscard]] double value(std::span<const float> outputs, Index row) const {
    const Index hidden = gates.units / 4;
    return std::inner_product(readout.begin() + 1, readout.end(), &outputs[row * hidden], readout.front());
  }

  /// Returns the squared error.
  double fit_readout(const TrainingSet& rows) {
    const Index hidden = gates.units / 4;
    const std::vector<float> all = outputs(rows.features);
    readout = NormalEquations(rows.features.rows(), hidden + 1, [&](Index row, std::span<double> terms) {
                terms.front() = 1;
                std::copy_n(&all[row * hidden], hidden, &terms[1]);
                return rows.targets[row];
              }).solve(0.01);
    double sum = 0;
    for (Index row = 0; row < rows.features.rows(); ++row) sum += std::pow(value(all, row) - rows.targets[row], 2);
    return sum;
  }

  /// From a step's inputs and the last outputs, to the forget gates, the input gates, the candidates and the output
  /// gates.
  Layer gates;
  std::vector<double> readout;
};

class CellsPredictor final : public Predictor {
 public:
  CellsPredictor(Scaling scaling, Cells cells) : scaling_(std::move(scaling)), cells_(std::move(cells)) {}

  [[nodiscard]] Index columns() const override { return std::ssize(scaling_.columns); }

  void predict(const Table& features, std::span<float> predictions) const override {
    Table scores(columns(), features.rows());
    scores.set_rows(features.rows());
    for (Index column = 0; column < columns(); ++column)
      std::ranges::transform(features.column(column), scores.data(column), scaling_.columns[column]);
    const std::vector<float> outputs = cells_.outputs(scores);
    for (Index row = 0; row < features.rows(); ++row)
      predictions[row] = scaling_.target.restored(static_cast<float>(cells_.value(outputs, row)));
  }

  void save(Archive& archive) const override {
    scaling_.save(archive);
    archive.put("gates", cells_.gates.weights);
    archive.put("readout", cells_.readout);
  }

 private:
  Scaling scaling_;
  Cells cells_;
};

}  // namespace

std::vector<Setting> SwarmLstmOptions::declared() const {
  std::vector<Setting> settings = swarm.declared();
  settings.insert(settings.begin(), {Setting::integer("steps", steps, 1, 512, "The length of a sequence"),
                                     Setting::integer("hidden", hidden, 1, 2048, "The cells")});
  return settings;
}

SwarmLstmOptions SwarmLstmOptions::from(const Settings& settings) {
  return {settings.integer("steps"), settings.integer("hidden"), SwarmOptions::from(settings)};
}

std::unique_ptr<const Predictor> SwarmLstm::fit_here(TrainingSet rows, Random random) const {
  const Index columns = rows.features.columns();
  if (columns % options_.steps != 0)
    fail("{} features do not make {} equal steps; change lstm-tfwo.steps", columns, options_.steps);
  const Index channels = columns / options_.steps;
  rows = draw_sample(rows, kMaxRows, random.branch(0));
  Scaling scaling = Scaling::take_from(rows);
  const TrainingSet judged = draw_sample(rows, kSwarmRows, random.branch(1));
  const auto make_cells = [&](std::span<const double> weights) {
    Cells cells{{4 * options_.hidden, Activation::sigmoid, {weights.begin(), weights.end()}}};
    // Sums of many inputs would saturate the gates.
    for (float& weight : std::span(cells.gates.weights).first(channels * cells.gates.units))
      weight /= std::sqrt(static_cast<float>(channels));
    return cells;
  };
  Cells cells = make_cells(minimise_by_tfwo(
      [&](std::span<const double> weights) { return make_cells(weights).fit_readout(judged); },
      4 * options_.hidden * (channels + options_.hidden + 1), -1.5, 1.5, options_.swarm, random.branch(2)));
  cells.fit_readout(rows);
  return std::make_unique<CellsPredictor>(std::move(scaling), std::move(cells));
}

std::unique_ptr<const Predictor> SwarmLstm::load(const Archive& archive) const {
  Scaling scaling = Scaling::load(archive);
  Cells cells{.readout = archive.get<double>("readout")};
  const Index hidden = std::ssize(cells.readout) - 1;
  Archive::require(hidden > 0, "readout");
  cells.gates = {4 * hidden, Activation::sigmoid, archive.get<float>("gates")};
  Archive::require(cells.gates.inputs() > hidden && std::ssize(scaling.columns) % (cells.gates.inputs() - hidden) == 0,
                   "gates");
  return std::make_unique<CellsPredictor>(std::move(scaling), std::move(cells));
}

}  // namespace halocline
