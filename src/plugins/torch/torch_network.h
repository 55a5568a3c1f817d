#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>

#include <memory>
#include <span>
#include <vector>

#include "learn/neural/network.h"

namespace halocline::neural {

using Tensors = std::vector<at::Tensor>;

/// A network whose parameters are views of one flat array, and whose gradient comes from libtorch's autograd.
class TorchNetwork : public Network {
 public:
  [[nodiscard]] Index weight_count() const final { return weight_count_; }
  [[nodiscard]] Weights initial_weights(Random random) const final;
  [[nodiscard]] SquaredError gradient(std::span<const float> weights, const Batch& batch, Random random,
                                      std::span<float> gradient) const final;
  void predict(std::span<const float> weights, const Batch& batch, std::span<float> estimates) const final;

 protected:
  struct Loss {
    at::Tensor total;
    /// Zero where there is no target.
    at::Tensor errors;
  };

  /// Declares a parameter that starts uniform within plus and minus `bound`. Returns its place among the parameters.
  Index add_parameter(std::vector<Index> shape, double bound);

  [[nodiscard]] virtual Loss loss(const Tensors& parameters, const Batch& batch, Random random) const = 0;
  [[nodiscard]] virtual at::Tensor estimate(const Tensors& parameters, const Batch& batch) const = 0;

 private:
  struct Parameter {
    std::vector<Index> shape;
    Range place;
    double bound;
  };

  [[nodiscard]] Tensors get_views(std::span<const float> flat) const;

  std::vector<Parameter> parameters_;
  Index weight_count_ = 0;
};

/// Borrows the values.
at::Tensor get_view(std::span<const float> values, at::IntArrayRef shape);

/// Drops units by a mask of `shape` that depends on `random` alone. libtorch's generator is shared by all threads.
at::Tensor dropped(const at::Tensor& values, at::IntArrayRef shape, double share, Random random);

/// The bound of weights that keep the size of a signal through a ReLU (He et al. 2015).
double he_bound(Index inputs);

std::unique_ptr<const Network> autoencoder(const AutoencoderShape& shape);
std::unique_ptr<const Network> recurrent(const RecurrentShape& shape);

}  // namespace halocline::neural
