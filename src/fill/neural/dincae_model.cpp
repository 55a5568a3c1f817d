#include "fill/neural/dincae_model.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "core/phases.h"
#include "fill/neural/feature_images.h"

namespace halocline {
namespace {

/// A part of the grid that is estimated at once.
struct Window {
  /// What the network is shown.
  Box seen;
  /// The part of the tile that takes its estimates from here.
  Box kept;
};

/// The side of the even parts, none longer than `most`, that a length falls into.
Index even_part(Index length, Index most, Index multiple) {
  return round_up(ceil_div(length, ceil_div(length, most)), multiple);
}

/// Windows lie on the whole grid, whatever the tiling, so a cell goes through the same arithmetic on any rank. Each
/// has a margin as wide as the network's reach, so none leaves a seam.
std::vector<Window> windows_on(const Domain& domain, const DincaeDesign& design) {
  const Index block = design.network.block();
  const Index margin = round_up(design.network.reach(), block);
  const Box grid = domain.tiling.grid;
  Box bounds = grid.coarsened(block).refined(block);
  if (domain.tiling.periodic) bounds = {bounds.y0, bounds.y1, -margin, bounds.x1 + margin};
  const Index height = even_part(grid.height(), design.window, block);
  const Index width = even_part(grid.width(), design.window, block);
  std::vector<Window> windows;
  for (Index y = domain.tile.y0 / height * height; y < domain.tile.y1; y += height) {
    for (Index x = domain.tile.x0 / width * width; x < domain.tile.x1; x += width) {
      const Box core{y, y + height, x, x + width};
      windows.push_back({core.grown(margin).intersect(bounds), core.intersect(domain.tile)});
    }
  }
  return windows;
}

bool any_requested(const Field<std::uint8_t>& requested, Index layer, const Box& box) {
  for (Index y = box.y0; y < box.y1 && !box.empty(); ++y) {
    if (std::ranges::contains(std::span(&requested(layer, y, box.x0), box.width()), 1)) return true;
  }
  return false;
}

std::unique_ptr<const Network> network_for(const DincaeDesign& design, std::span<const Scale> scales) {
  return networks().autoencoder(design.shape_with(std::ssize(scales) - 1));
}

class DincaeModel final : public FillModel {
 public:
  DincaeModel(const DincaeDesign& design, std::vector<Scale> scales, std::vector<Weights> snapshots)
      : design_(design),
        scales_(std::move(scales)),
        network_(network_for(design, scales_)),
        snapshots_(std::move(snapshots)) {}

  void save(Archive& archive) const override {
    save_scales(scales_, archive);
    save_snapshots(snapshots_, archive);
  }

  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override {
    const Domain& domain = observations.domain();
    const FeatureSet features = design_.features(observations);
    if (FeatureImages::get_channels(features) != channels())
      fail("the model takes {} channels, but these inputs give {}", channels(), FeatureImages::get_channels(features));
    const Index length = slab_length(domain, dincae_needs(design_, features, domain), "filling");
    const std::vector<Window> windows = windows_on(domain, design_);
    FeatureImages images(features, observations, design_.network.reach(), design_.sensor_error);
    Field<std::uint8_t> requested;
    Field<float> estimates;
    for (const Slab slab : cut_into_slabs(targets.dates(), observations.causal() ? 1 : length)) {
      images.prepare(slab);
      targets.mark(slab, observations, requested);
      estimates = images.first_guess();
      parallel_for(std::ssize(slab) * std::ssize(windows), [&](Index task) {
        const PhaseTimer timer(Phase::predict);
        const Index layer = task / std::ssize(windows);
        const Window& window = windows[task % std::ssize(windows)];
        if (any_requested(requested, layer, window.kept)) correct(images, layer, window, estimates);
      });
      consume(slab, estimates);
    }
  }

 private:
  [[nodiscard]] Index channels() const { return std::ssize(scales_) - 1; }

  void correct(const FeatureImages& images, Index layer, const Window& window, Field<float>& estimates) const {
    const auto& [seen, kept] = window;
    std::vector<float> inputs(channels() * seen.area());
    images.cut(layer, seen, inputs);
    standardise_images(scales_, seen.area(), inputs);
    std::vector<float> one(seen.area());
    Field<float> total(seen);
    for (const Weights& weights : snapshots_) {
      network_->predict(weights, {.count = 1, .height = seen.height(), .width = seen.width(), .inputs = inputs}, one);
      std::ranges::transform(total.values(), one, total.values().begin(), std::plus());
    }
    const auto share = static_cast<float>(design_.augmentation.shrinkage / static_cast<double>(snapshots_.size()));
    for (Index y = kept.y0; y < kept.y1; ++y) {
      for (Index x = kept.x0; x < kept.x1; ++x)
        estimates(layer, y, x) += scales_.back().restored(share * total(0, y, x));
    }
  }

  DincaeDesign design_;
  std::vector<Scale> scales_;
  std::unique_ptr<const Network> network_;
  std::vector<Weights> snapshots_;
};

}  // namespace

std::unique_ptr<const FillModel> dincae_model(const DincaeDesign& design, std::vector<Scale> scales,
                                              std::vector<Weights> snapshots) {
  return std::make_unique<DincaeModel>(design, std::move(scales), std::move(snapshots));
}

std::unique_ptr<const FillModel> load_dincae_model(const DincaeDesign& design, const Archive& archive) {
  const std::vector<Scale> scales = load_scales(archive);
  Archive::require(std::ssize(scales) > AutoencoderShape::kFixedChannels, "scales");
  return dincae_model(design, scales, load_snapshots(archive, *network_for(design, scales)));
}

MemoryNeeds dincae_needs(const DincaeDesign& design, const FeatureSet& features, const Domain& domain) {
  const AutoencoderShape shape = design.shape_with(FeatureImages::get_channels(features));
  Index largest = 0;
  for (const Window& window : windows_on(domain, design)) largest = std::max(largest, window.seen.area());
  // Without a gradient to compute, a network holds about half as much.
  const MemoryNeeds own{.bytes = NetworkLibrary::kBytes + (thread_count() * largest * shape.pixel_bytes() / 2),
                        .cell_bytes = 5};
  return FeatureImages::needs(features, domain, shape.reach()) + own + kConsumerNeeds;
}

}  // namespace halocline
