#include "learn/neural/perceptron.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/parallel.h"
#include "core/vectors.h"
#include "learn/blend.h"
#include "learn/neural/layers.h"

namespace halocline {
namespace {

/// The units of a hidden layer, and the rows of a batch.
constexpr Index kLaneCount = 32;
constexpr Index kFolds = 5;
constexpr Index kLayers = 3;
/// A small table is passed several times in an epoch. Otherwise its patience would run out after a few dozen steps.
constexpr Index kMinEpochSteps = 100;
constexpr Index kMaxEpochSteps = 1000;

class Trainer {
 public:
  Trainer(const TrainingSet& rows, Random random) : rows_(&rows) {
    Index inputs = rows.features.columns();
    for (Index at = 0; at < kLayers; ++at) {
      Layer layer = at + 1 < kLayers ? Layer{kLaneCount, Activation::sigmoid} : Layer{};
      // Glorot's range. It is wider for sigmoids, whose slope is small.
      const double range = (at + 1 < kLayers ? 2 : 1) * std::sqrt(6 / static_cast<double>(inputs + layer.units));
      for (Index i = 0; i < (inputs + 1) * layer.units; ++i)
        layer.weights.push_back(static_cast<float>(range * ((2 * random.branch(at).uniform(i)) - 1)));
      outputs_.emplace_back((inputs + 1) * kLaneCount, 1.0F);
      momenta_.emplace_back(layer.weights.size());
      inputs = layer.units;
      layers_.push_back(std::move(layer));
    }
    outputs_.emplace_back(2 * kLaneCount);
    squares_ = momenta_;
    gradient_.resize(std::max(rows.features.columns() + 1, kLaneCount + 1) * kLaneCount);
  }

  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }

  double squared_error(std::span<const Index> rows) {
    double total = 0;
    for (Index first = 0; first < std::ssize(rows); first += kLaneCount) {
      forward(rows.subspan(first, std::min(kLaneCount, std::ssize(rows) - first)));
      for (Index i = 0; i < kLaneCount; ++i) total += errors_[i] * errors_[i];
    }
    return total;
  }

  void step(std::span<const Index> batch, double learning_rate) {
    forward(batch);
    const auto steps = static_cast<double>(++steps_);
    const double rate = learning_rate * std::sqrt(1 - std::pow(0.999, steps)) / (1 - std::pow(0.9, steps));
    for (Index at = kLayers - 1; at >= 0; --at) {
      Layer& layer = layers_[at];
      Square by_row{};
      for (Index unit = 0; unit < layer.units; ++unit) {
        for (Index row = 0; row < kLaneCount; ++row)
          by_row[(row * kLaneCount) + unit] = errors_[(unit * kLaneCount) + row];
      }
      const float* in = outputs_[at].data();
      multiply({in, layer.inputs() + 1, kLaneCount, kLaneCount, 1}, by_row.data(), kLaneCount, Activation::none,
               gradient_.data());
      for (Index i = 0; layer.units == 1 && i <= layer.inputs(); ++i) gradient_[i] = gradient_[i * kLaneCount];
      if (at > 0) {
        Square back;
        multiply({layer.weights.data(), kLaneCount, layer.units, layer.units, 1}, errors_.data(), kLaneCount,
                 Activation::none, back.data());
        for (Index i = 0; i < std::ssize(back); ++i) errors_[i] = back[i] * in[i] * (1 - in[i]);
      }
      for_lanes(std::ssize(layer.weights),
                [weight = layer.weights.data(), momentum = momenta_[at].data(), square = squares_[at].data(),
                 gradient = gradient_.data(), rate = static_cast<float>(rate)](Index i) {
                  momentum[i] = (0.9F * momentum[i]) + (0.1F * gradient[i]);
                  square[i] = (0.999F * square[i]) + (0.001F * gradient[i] * gradient[i]);
                  weight[i] -= rate * momentum[i] / (std::sqrt(square[i]) + 1e-7F);
                });
    }
  }

 private:
  using Square = std::array<float, kLaneCount * kLaneCount>;

  void forward(std::span<const Index> batch) {
    for (Index column = 0; column < rows_->features.columns(); ++column) {
      std::ranges::transform(batch, &outputs_.front()[column * kLaneCount],
                             [values = rows_->features.data(column)](Index row) { return values[row]; });
    }
    for (Index at = 0; at < kLayers; ++at)
      layers_[at].forward(outputs_[at].data(), kLaneCount, outputs_[at + 1].data());
    for (Index i = 0; i < kLaneCount; ++i)
      errors_[i] = i < std::ssize(batch) ? outputs_.back()[i] - rows_->targets[batch[i]] : 0;
  }

  const TrainingSet* rows_;
  std::vector<Layer> layers_;
  /// The batch, and then what each layer makes of it.
  std::vector<std::vector<float>> outputs_;
  /// The loss's slope at each unit of one layer, for each row.
  Square errors_{};
  std::vector<float> gradient_;
  std::vector<std::vector<float>> momenta_;
  std::vector<std::vector<float>> squares_;
  Index steps_ = 0;
};

std::vector<Layer> train(const TrainingSet& rows, const PerceptronOptions& options, Index fold, Random random) {
  std::vector<Index> taught;
  std::vector<Index> watched;
  for (Index row = 0; row < rows.features.rows(); ++row) (row % kFolds == fold ? watched : taught).push_back(row);
  if (taught.empty() || watched.empty()) taught = watched = shuffled(rows.features.rows(), random);

  Trainer trainer(rows, random.branch(-1));
  std::vector<Layer> best = trainer.layers();
  double least = HUGE_VAL;
  const Index steps = std::clamp(ceil_div(std::ssize(taught), kLaneCount), kMinEpochSteps, kMaxEpochSteps);
  std::vector<Index> batch(kLaneCount);
  for (Index epoch = 0, stale = 0, draw = 0; epoch < options.epochs && stale < options.patience; ++epoch) {
    for (Index step = 0; step < steps; ++step) {
      for (Index& row : batch) row = taught[random.below(std::ssize(taught), draw++)];
      trainer.step(batch, options.learning_rate);
    }
    const double error = trainer.squared_error(watched);
    stale = error < least ? 0 : stale + 1;
    if (stale == 0) best = trainer.layers();
    least = std::min(least, error);
  }
  return best;
}

}  // namespace

std::vector<Setting> PerceptronOptions::declared() const {
  return {Setting::integer("epochs", epochs, 1, 100000, "The most epochs"),
          Setting::real("learning_rate", learning_rate, 1e-5, 1, "Adam's step"),
          Setting::integer("patience", patience, 1, 100000, "The epochs without progress that end the training")};
}

PerceptronOptions PerceptronOptions::from(const Settings& settings) {
  return {settings.integer("epochs"), settings.real("learning_rate"), settings.integer("patience")};
}

std::unique_ptr<const Predictor> Perceptron::fit_here(TrainingSet rows, Random random) const {
  rows = draw_sample(rows, rows.features.rows(), random.branch(-1));
  const Scaling scaling = Scaling::take_from(rows);
  MeanPredictor::Members networks(kFolds);
  parallel_for(kFolds, [&](Index fold) {
    networks[fold] = std::make_unique<LayeredPredictor>(scaling, train(rows, options_, fold, random.branch(fold)));
  });
  return std::make_unique<MeanPredictor>(std::move(networks));
}

std::unique_ptr<const Predictor> Perceptron::load(const Archive& archive) const {
  return MeanPredictor::load(archive, kFolds, [](Index, const Archive& part) { return LayeredPredictor::load(part); });
}

}  // namespace halocline
