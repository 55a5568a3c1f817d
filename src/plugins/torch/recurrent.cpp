#include <ATen/ops/cat.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <cmath>
#include <memory>
#include <vector>

#include "plugins/torch/torch_network.h"

namespace halocline::neural {
namespace {

class Recurrent final : public TorchNetwork {
 public:
  explicit Recurrent(const RecurrentShape& shape) : shape_(shape) {
    const Index gates = 4 * shape.hidden;
    const double bound = 1 / std::sqrt(shape.hidden);
    for (Index layer = 0; layer < shape.layers; ++layer) {
      add_parameter({gates, layer == 0 ? shape.channels : shape.hidden}, bound);
      add_parameter({gates, shape.hidden}, bound);
      add_parameter({gates}, bound);
      add_parameter({gates}, bound);
    }
    const Index summary = shape.hidden + shape.extras;
    if (shape.dense > 0) dense_ = add_linear(summary, shape.dense, he_bound(summary));
    output_ = add_linear(shape.dense > 0 ? shape.dense : summary, 1 + shape.extras, 0);
  }

 private:
  static constexpr Index kParametersPerLayer = 4;

  /// Returns the place of the matrix. The bias follows it.
  Index add_linear(Index from, Index to, double bound) {
    const Index matrix = add_parameter({to, from}, bound);
    add_parameter({to}, 0);
    return matrix;
  }

  [[nodiscard]] at::Tensor run(const Tensors& parameters, const Batch& batch, double dropout, Random random) const {
    const auto linear = [&](const at::Tensor& units, Index matrix) {
      const at::Tensor& weights = parameters[matrix];
      const at::Tensor& bias = parameters[matrix + 1];
      if (c10::GradMode::is_enabled()) return at::linear(units, weights, bias);
      // BLAS rounds a row differently by its place in the batch, which in a fill varies with the threads.
      const at::Tensor by_input = units.t().contiguous();
      at::Tensor sums = bias.unsqueeze(1).repeat({1, batch.count});
      for (Index input = 0; input < by_input.size(0); ++input)
        sums.addcmul_(weights.narrow(1, input, 1), by_input[input]);
      return sums.t().contiguous();
    };
    const at::Tensor rows = get_view(batch.inputs, {batch.count, shape_.columns()});
    const at::Tensor extras = rows.narrow(1, 0, shape_.extras);
    const at::Tensor at_rest = at::zeros({1, batch.count, shape_.hidden});
    at::Tensor states = rows.slice(1, shape_.extras).unflatten(1, {shape_.steps, shape_.channels}).transpose(0, 1);
    for (Index layer = 0; layer < shape_.layers; ++layer) {
      const at::TensorList own = at::TensorList(parameters).slice(kParametersPerLayer * layer, kParametersPerLayer);
      const auto [all, last, cell] = at::lstm(states, {at_rest, at_rest}, own, /*has_biases=*/true, /*num_layers=*/1,
                                              /*dropout=*/0, c10::GradMode::is_enabled(), /*bidirectional=*/false,
                                              /*batch_first=*/false);
      states = layer + 1 == shape_.layers ? last.squeeze(0) : all;
      states = dropped(states, states.sizes(), dropout, random.branch(layer));
    }
    at::Tensor units = at::cat({states, extras}, 1);
    if (shape_.dense > 0) units = linear(units, dense_).relu_();
    const at::Tensor outputs = linear(units, output_);
    if (shape_.extras == 0) return outputs.squeeze(1);
    // Extras are often estimates themselves, so the network also says how much to take of each.
    return outputs.select(1, 0) + ((outputs.slice(1, 1) * extras).sum(1) / std::sqrt(shape_.extras));
  }

  [[nodiscard]] Loss loss(const Tensors& parameters, const Batch& batch, Random random) const override {
    const at::Tensor targets = get_view(batch.targets, {batch.count});
    const at::Tensor errors =
        (run(parameters, batch, shape_.dropout, random) - targets).masked_fill(targets.isnan(), 0);
    return {errors.square().sum(), errors};
  }

  [[nodiscard]] at::Tensor estimate(const Tensors& parameters, const Batch& batch) const override {
    return run(parameters, batch, 0, Random(0));
  }

  RecurrentShape shape_;
  Index dense_ = 0;
  Index output_ = 0;
};

}  // namespace

std::unique_ptr<const Network> recurrent(const RecurrentShape& shape) { return std::make_unique<Recurrent>(shape); }

}  // namespace halocline::neural
