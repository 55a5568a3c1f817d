#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "learn/local_regressor.h"
#include "learn/neural/layer_kernel.h"

namespace halocline {

/// Units that each weigh all inputs.
struct Layer {
  [[nodiscard]] Index inputs() const { return (std::ssize(weights) / units) - 1; }
  /// `in` has a row of `width` numbers for each input, and then a row of ones. `out` gets the same for the units.
  void forward(const float* in, Index width, float* out) const;

  Index units = 1;
  Activation activation = Activation::none;
  /// For each input, and lastly for the constant, its weight in each unit.
  std::vector<float> weights;
};

/// Layers on standardised columns, ending in one unit. An RBF machine is two of them, if its first also gets the row's
/// squared length as an input.
class LayeredPredictor final : public Predictor {
 public:
  LayeredPredictor(Scaling scaling, std::vector<Layer> layers)
      : scaling_(std::move(scaling)), layers_(std::move(layers)) {}
  static std::unique_ptr<const LayeredPredictor> load(const Archive& archive);

  [[nodiscard]] Index columns() const override { return std::ssize(scaling_.columns); }
  void predict(const Table& features, std::span<float> predictions) const override;
  void save(Archive& archive) const override;

 private:
  Scaling scaling_;
  std::vector<Layer> layers_;
};

}  // namespace halocline
