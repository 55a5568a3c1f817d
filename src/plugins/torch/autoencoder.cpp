#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/upsample_nearest2d.h>
#include <ATen/ops/where.h>
#include <c10/core/GradMode.h>

#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "plugins/torch/convolution.h"
#include "plugins/torch/torch_network.h"

namespace halocline::neural {
namespace {

constexpr auto kByPixel = at::MemoryFormat::ChannelsLast;
/// The share of the loss that the stages before the last have together, as in DINCAE 2.
constexpr double kEarlyStagesShare = 0.3;
constexpr double kMaxLogVariance = 8;

/// One of the eight ways to turn and mirror an image.
at::Tensor turned(const at::Tensor& images, std::uint64_t way) {
  std::vector<Index> mirrored;
  for (const unsigned axis : {0U, 1U}) {
    if (((way >> axis) & 1U) != 0) mirrored.push_back(2 + axis);
  }
  const at::Tensor flipped = mirrored.empty() ? images : images.flip(mirrored);
  return (way & 4U) != 0 ? flipped.transpose(2, 3) : flipped;
}

/// No layer has a bias; the water channel serves as one. So open land stays zero at every depth, and the edge of a
/// patch looks like a coast.
class Autoencoder final : public TorchNetwork {
 public:
  explicit Autoencoder(const AutoencoderShape& shape) : shape_(shape) {
    for (Index stage = 0; stage < shape.stages; ++stage)
      stages_.push_back(add_stage(shape.channels + (stage > 0 ? 2 : 0)));
  }

 private:
  /// Places among the parameters.
  struct Stage {
    Index entry;
    std::vector<Index> down;
    std::vector<Index> up;
    Index gates;
    Index variance;
  };
  struct Estimate {
    at::Tensor mean;
    /// Undefined where nothing needs it.
    at::Tensor log_variance;
  };

  Stage add_stage(Index channels) {
    const auto add_filters = [&](Index from, Index to, Index side, double gain) {
      return add_parameter({to, side, side, from}, gain * he_bound(from * side * side));
    };
    const Index wide = 2 * shape_.filters;
    Stage stage{.entry = add_filters(channels, wide, 1, 1),
                .down = {},
                .up = {},
                .gates = add_filters(wide, channels, 1, 0),
                .variance = add_filters(wide, 1, 1, 0)};
    for (Index level = 0; level < shape_.levels; ++level) {
      const Index here = shape_.filters << level;
      const Index finer = level == 0 ? wide : here / 2;
      stage.down.push_back(add_filters(finer, here, 3, 1));
      stage.up.push_back(add_filters(here, finer, 3, 0.5));
    }
    return stage;
  }

  [[nodiscard]] Estimate run_stage(const Tensors& parameters, const Stage& stage, const at::Tensor& inputs,
                                   double dropout, Random random) const {
    const auto convolved = [&](const at::Tensor& images, Index filters) {
      return neural::convolved(images, parameters[filters]);
    };
    const at::Tensor entry = convolved(inputs, stage.entry).relu();
    Tensors skips;
    for (Index level = 0; level < shape_.levels; ++level) {
      const at::Tensor maps =
          convolved(level == 0 ? entry : at::avg_pool2d(skips.back(), 2), stage.down[level]).relu_();
      skips.push_back(dropped(maps, {maps.size(0), maps.size(1), 1, 1}, dropout, random.branch(level)));
    }
    at::Tensor maps = skips.back();
    for (Index level = shape_.levels - 1; level > 0; --level) {
      const at::Tensor& skip = skips[level - 1];
      maps = at::upsample_nearest2d(convolved(maps, stage.up[level]).relu_(), {skip.size(2), skip.size(3)}).add_(skip);
    }
    maps = convolved(maps, stage.up[0]).add_(entry).relu_();
    // Most inputs are estimates themselves, so the network says how much to take of each.
    const at::Tensor mean = (convolved(maps, stage.gates) * inputs).sum(1, true) / std::sqrt(inputs.size(1));
    if (!shape_.likelihood && shape_.stages == 1) return {mean, {}};
    return {mean, convolved(maps, stage.variance).clamp(-kMaxLogVariance, kMaxLogVariance)};
  }

  [[nodiscard]] std::vector<Estimate> run_stages(const Tensors& parameters, const at::Tensor& inputs, double dropout,
                                                 Random random) const {
    std::vector<Estimate> estimates{run_stage(parameters, stages_.front(), inputs, dropout, random)};
    for (Index stage = 1; stage < shape_.stages; ++stage) {
      const auto [mean, log_variance] = estimates.back();
      const at::Tensor water = inputs.narrow(1, AutoencoderShape::kWater, 1);
      const at::Tensor extended = at::cat({inputs, mean, log_variance * water}, 1).contiguous(kByPixel);
      const Estimate change = run_stage(parameters, stages_[stage], extended, dropout, random.branch(-stage));
      estimates.push_back({mean + change.mean, change.log_variance});
    }
    return estimates;
  }

  /// A copy of the inputs, with the estimate of so many passes in the gaps.
  [[nodiscard]] at::Tensor prefilled(const Tensors& parameters, const at::Tensor& given, Index passes) const {
    const c10::NoGradGuard no_gradient;
    at::Tensor inputs = given.clone(kByPixel);
    const at::Tensor values = inputs.narrow(1, AutoencoderShape::kValue, 1);
    for (Index pass = 0; pass < passes; ++pass) {
      values.copy_(at::where(inputs.narrow(1, AutoencoderShape::kPrecision, 1) > 0, values,
                             run_stages(parameters, inputs, 0, Random(0)).back().mean));
    }
    return inputs;
  }

  [[nodiscard]] at::Tensor get_inputs(const Batch& batch) const {
    return get_view(batch.inputs, {batch.count, shape_.channels, batch.height, batch.width});
  }

  [[nodiscard]] Loss loss(const Tensors& parameters, const Batch& batch, Random random) const override {
    const std::uint64_t way = random.bits(0);
    const at::Tensor inputs = prefilled(parameters, turned(get_inputs(batch), way), random.below(shape_.passes, 1));
    const at::Tensor targets = turned(get_view(batch.targets, {batch.count, 1, batch.height, batch.width}), way);
    const at::Tensor scored = targets.isnan().logical_not().to(at::kFloat);
    const std::vector<Estimate> estimates = run_stages(parameters, inputs, shape_.dropout, random.branch(2));
    Loss loss;
    for (Index stage = 0; stage < shape_.stages; ++stage) {
      const auto& [mean, log_variance] = estimates[stage];
      loss.errors = (mean - targets.nan_to_num()) * scored;
      at::Tensor terms = loss.errors.square();
      // Plain likelihood neglects the hard cells, which decide the error of a fill. So each cell is weighted by its
      // predicted deviation (Seitzer et al. 2022).
      if (shape_.likelihood)
        terms = ((terms * (-log_variance).exp()) + log_variance) * ((log_variance.detach() / 2).exp() * scored);
      const double early = shape_.stages > 1 ? kEarlyStagesShare : 0;
      const double share = stage + 1 == shape_.stages ? 1 - early : early / static_cast<double>(shape_.stages - 1);
      loss.total = stage == 0 ? share * terms.sum() : loss.total + (share * terms.sum());
    }
    return loss;
  }

  [[nodiscard]] at::Tensor estimate(const Tensors& parameters, const Batch& batch) const override {
    const at::Tensor inputs = prefilled(parameters, get_inputs(batch), shape_.passes - 1);
    return run_stages(parameters, inputs, 0, Random(0)).back().mean;
  }

  AutoencoderShape shape_;
  std::vector<Stage> stages_;
};

}  // namespace

std::unique_ptr<const Network> autoencoder(const AutoencoderShape& shape) {
  return std::make_unique<Autoencoder>(shape);
}

}  // namespace halocline::neural
