#include "fill/baselines/climatology.h"

#include "core/parallel.h"
#include "fill/cloudboost/background.h"

namespace halocline {
namespace {

class ClimatologyModel final : public FillModel {
 public:
  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override {
    const Domain& domain = observations.domain();
    const MemoryNeeds needs{.bytes = 0, .pixel_bytes = 2 * Background::kBytesPerPixel, .cell_bytes = 4};
    const Index length = slab_length(domain, needs + kConsumerNeeds, "climatology");
    Background background(observations);
    background.clear_date_offsets();
    Field<float> estimates;
    for (const Slab slab : cut_into_slabs(targets.dates(), length)) {
      estimates.resize(domain.tile, std::ssize(slab));
      parallel_rows(std::ssize(slab), {domain.tile.y0, domain.tile.y1}, domain.tile.width(), [&](Index layer, Index y) {
        background.row(slab[layer], domain.tile.pixel_at(y, domain.tile.x0), estimates.row(layer, y));
      });
      consume(slab, estimates);
    }
  }

  void save(Archive& /*archive*/) const override {}
};

class Climatology final : public GapFiller {
 public:
  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& /*observations*/,
                                                     Random /*random*/) const override {
    return load({});
  }
  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& /*archive*/) const override {
    return std::make_unique<ClimatologyModel>();
  }
  [[nodiscard]] bool reuses_calibration_model() const override { return true; }
};

}  // namespace

std::unique_ptr<const GapFiller> climatology(const Settings& /*settings*/) { return std::make_unique<Climatology>(); }

}  // namespace halocline
