#include "plugins/torch/torch_network.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/GradMode.h>
#include <c10/util/accumulate.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace halocline::neural {

at::Tensor get_view(std::span<const float> values, at::IntArrayRef shape) {
  TORCH_CHECK(std::ssize(values) == c10::multiply_integers(shape), "a network got an array of the wrong size");
  return at::from_blob(const_cast<float*>(values.data()), shape);
}

at::Tensor dropped(const at::Tensor& values, at::IntArrayRef shape, double share, Random random) {
  if (share == 0) return values;
  const at::Tensor mask = at::empty(shape);
  const auto threshold = static_cast<std::uint32_t>(share * 0x1p32);
  const auto kept = static_cast<float>(1 / (1 - share));
  const std::span factors(mask.data_ptr<float>(), mask.numel());
  for (Index i = 0; i < std::ssize(factors); ++i)
    factors[i] = kept * static_cast<float>(static_cast<std::uint32_t>(random.bits(i)) >= threshold);
  return values * mask;
}

double he_bound(Index inputs) { return std::sqrt(6 / static_cast<double>(inputs)); }

Index TorchNetwork::add_parameter(std::vector<Index> shape, double bound) {
  const Range place{weight_count_, weight_count_ + c10::multiply_integers(shape)};
  weight_count_ = place.last;
  parameters_.push_back({std::move(shape), place, bound});
  return std::ssize(parameters_) - 1;
}

Weights TorchNetwork::initial_weights(Random random) const {
  Weights weights(weight_count_);
  for (const auto& [shape, place, bound] : parameters_) {
    for (Index i = place.first; i < place.last; ++i)
      weights[i] = static_cast<float>(bound * ((2 * random.uniform(i)) - 1));
  }
  return weights;
}

Tensors TorchNetwork::get_views(std::span<const float> flat) const {
  TORCH_CHECK(std::ssize(flat) == weight_count_, "a network got the weights of another");
  Tensors views;
  views.reserve(parameters_.size());
  for (const auto& [shape, place, bound] : parameters_)
    views.push_back(get_view(flat.subspan(place.first, place.size()), shape));
  return views;
}

SquaredError TorchNetwork::gradient(std::span<const float> weights, const Batch& batch, Random random,
                                    std::span<float> gradient) const {
  at::init_num_threads();
  std::ranges::fill(gradient, 0);
  const Tensors parameters = get_views(weights);
  const Tensors gradients = get_views(gradient);
  for (std::size_t i = 0; i < parameters.size(); ++i) parameters[i].requires_grad_().mutable_grad() = gradients[i];
  const auto [total, errors] = loss(parameters, batch, random);
  total.backward();
  return {errors.detach().square().sum().item<double>(),
          std::ranges::count_if(batch.targets, [](float target) { return !std::isnan(target); })};
}

void TorchNetwork::predict(std::span<const float> weights, const Batch& batch, std::span<float> estimates) const {
  at::init_num_threads();
  const c10::NoGradGuard no_gradient;
  const at::Tensor result = estimate(get_views(weights), batch);
  get_view(estimates, result.sizes()).copy_(result);
}

}  // namespace halocline::neural

extern "C" const void* halocline_neural() {
  // The program's threads each take whole examples. That is faster than splitting every small operation, and the
  // arithmetic is the same for any number of them.
  at::set_num_threads(1);
  static constexpr halocline::NetworkLibrary kLibrary{halocline::neural::autoencoder, halocline::neural::recurrent};
  return &kLibrary;
}
