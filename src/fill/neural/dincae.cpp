#include "fill/neural/dincae.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/phases.h"
#include "fill/merged.h"
#include "fill/neural/dincae_model.h"
#include "fill/neural/feature_images.h"
#include "fill/neural/presets.h"

namespace halocline {
namespace {

/// Enough for the convolutions to outweigh libtorch's cost for each call.
constexpr Index kPacketPixels = 4096;
/// With fewer hidden cells, a network would add more noise than skill.
constexpr Index kMinCells = 1000;

/// This rank's examples, not yet in standard units.
struct Patches {
  std::vector<SpillableArray<float>> images;
  std::vector<Index> keys;
};

class Dincae final : public GapFiller {
 public:
  explicit Dincae(const DincaeDesign& design) : design_(design) {}

  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& observations, Random random) const override {
    const Domain& domain = observations.domain();
    const FeatureSet features = design_.features(observations);
    const AutoencoderShape shape = design_.shape_with(FeatureImages::get_channels(features));
    const MicroBatchLayout layout{
        design_.training.micro_batch_examples(ceil_div(kPacketPixels, design_.patch * design_.patch)), shape.channels,
        design_.patch};
    const std::unique_ptr<const Network> network = networks().autoencoder(shape);
    // One check for the largest need of all stages, so that a run that cannot end does not begin.
    const Index training_bytes = NetworkLibrary::kBytes + AdamW::bytes(*network) +
                                 (thread_count() * layout.examples * layout.pixels() * shape.pixel_bytes());
    domain.resources.require(domain.world,
                             std::max({training_bytes, min_bytes(domain, cutting_needs(features, domain)),
                                       min_bytes(domain, dincae_needs(design_, features, domain))}),
                             "dincae");

    Patches patches = practise(features, observations, layout, random.branch(0));
    std::vector<Scale> scales = compute_scales(domain.world, patches, layout);
    const MicroBatches micro_batches = deal_patches(domain, std::move(patches), scales, layout, random.branch(1));
    if (micro_batches.count == 0) {
      if (design_.study) fail("there are too few observations to train the study's network; leave preset=study out");
      log_info("too few observations to train on, so the fill is the first guess alone");
    }
    return dincae_model(design_, std::move(scales),
                        train(domain.world, *network, micro_batches, design_.training, {.snapshots = design_.snapshots},
                              random.branch(2)));
  }

  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& archive) const override {
    return load_dincae_model(design_, archive);
  }

  [[nodiscard]] bool reuses_calibration_model() const override { return true; }

 private:
  [[nodiscard]] MemoryNeeds cutting_needs(const FeatureSet& features, const Domain& domain) const {
    return FeatureImages::needs(features, domain, design_.patch / 2) + MemoryNeeds{.bytes = NetworkLibrary::kBytes};
  }

  /// Collective.
  [[nodiscard]] Patches practise(const FeatureSet& features, const Observations& observations,
                                 const MicroBatchLayout& layout, Random random) const {
    const PhaseTimer timer(Phase::features);
    const MaskingAugmentation& augmentation = design_.augmentation;
    const Index rounds =
        std::min(augmentation.examples, augmentation.rounds(observations, augmentation.examples * layout.pixels()));
    const Index cube_cells = observations.dates() * observations.domain().tiling.grid.area();
    Patches patches;
    Index hidden_cells = 0;
    Progress progress("patches", rounds);
    Index key_offset = 0;
    augmentation.run(observations, rounds, random, [&](const Split& training_split, Random draws) {
      // More patches than this would show the same few cells again and again.
      const Index count =
          std::min(augmentation.examples / rounds, ceil_div(8 * training_split.hidden.count(), layout.pixels()));
      if (training_split.visible.count() > 0 && count > 0) {
        cut_patches(features, training_split, draw_sample(training_split.hidden, count, draws), layout, key_offset,
                    patches);
        hidden_cells += training_split.hidden.count();
      }
      key_offset += cube_cells;
      progress.advance();
    });
    if (hidden_cells < kMinCells) return {};
    return patches;
  }

  /// Collective.
  void cut_patches(const FeatureSet& features, const Split& training_split, const Observations& centres,
                   const MicroBatchLayout& layout, Index key_offset, Patches& patches) const {
    const Domain& domain = centres.domain();
    const Index half = layout.side / 2;
    const Index length = slab_length(domain, cutting_needs(features, domain), "dincae");
    const Targets targets = Targets::make_cells(centres);
    FeatureImages images(features, training_split.visible, half, design_.sensor_error);
    for (const Slab slab : cut_into_slabs(targets.dates(), training_split.visible.causal() ? 1 : length)) {
      images.prepare(slab, &training_split.hidden);
      for (Index layer = 0; layer < std::ssize(slab); ++layer) {
        for (const Observation& centre : centres.scene(slab[layer])) {
          const Index y = domain.tile.get_y(centre.pixel);
          const Index x = domain.tile.get_x(centre.pixel);
          std::vector<float> patch(layout.example_size());
          images.cut(layer, {y - half, y + half, x - half, x + half}, patch);
          patches.images.emplace_back(domain.resources.storage(), std::move(patch));
          patches.keys.push_back(key_offset + domain.cell_key(slab[layer], centre.pixel));
        }
      }
    }
  }

  /// Measured on the middle row of each patch. Collective.
  [[nodiscard]] std::vector<Scale> compute_scales(const mpi::Communicator& world, const Patches& patches,
                                                  const MicroBatchLayout& layout) const {
    std::vector<Scale> scales = measure_scales(world, layout.channels + 1, [&](const ValueVisitor& visit) {
      for (const SpillableArray<float>& stored : patches.images) {
        const Loaded<float> patch = stored.load();
        for (Index channel = 0; channel <= layout.channels; ++channel)
          visit(channel, std::span(&patch[(channel * layout.pixels()) + (layout.pixels() / 2)], layout.side));
      }
    });
    // An untrained network should leave the first guess as it is.
    if (!design_.study) scales.back().centre = 0;
    return scales;
  }

  /// Collective.
  static MicroBatches deal_patches(const Domain& domain, Patches patches, std::span<const Scale> scales,
                                   const MicroBatchLayout& layout, Random random) {
    const ExampleReader read = [&](Index example, std::span<float> values) {
      std::ranges::copy(std::exchange(patches.images[example], {}).load(), values.begin());
      standardise_images(scales, layout.pixels(), values);
    };
    std::vector<SpillableArray<float>> kept;
    const auto keep = [&](std::vector<float> micro_batch) {
      kept.emplace_back(domain.resources.storage(), std::move(micro_batch));
    };
    const Index count = deal(domain.world, layout, patches.keys, read, keep, random);
    return {layout, count, [kept](Index own) {
              const Loaded<float> micro_batch = kept[own].load();
              return std::vector(micro_batch.begin(), micro_batch.end());
            }};
  }

  DincaeDesign design_;
};

}  // namespace

std::unique_ptr<const GapFiller> dincae(const Settings& settings) {
  auto filler = std::make_unique<Dincae>(DincaeDesign::from(settings));
  return is_study(settings) ? on_merged_sensors(std::move(filler)) : std::move(filler);
}

}  // namespace halocline
