#include "fill/baselines/idw.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "core/parallel.h"
#include "fill/baselines/sites.h"

namespace halocline {
namespace {

/// The side of the patches of pixels that share one search.
constexpr Index kPatch = 4;

/// Each pixel's mean over the dates that have been added.
class PixelMeans {
 public:
  explicit PixelMeans(const Observations& observations)
      : observations_(&observations), sums_(observations.domain().tile.area()), counts_(sums_.size()) {}

  /// Adds the dates before `last`, and at least one that has an observation. Tells whether that added anything.
  bool extend_to(Index last) {
    const Index before = added_;
    for (; next_date_ < observations_->dates() && (next_date_ < last || added_ == 0); ++next_date_) {
      added_ += observations_->count(next_date_);
      for (const auto [pixel, value] : observations_->scene(next_date_)) {
        sums_[pixel] += value;
        ++counts_[pixel];
      }
    }
    return added_ > before;
  }

  [[nodiscard]] Scene scene() const {
    Scene means;
    for (std::int32_t pixel = 0; pixel < std::ssize(sums_); ++pixel) {
      if (counts_[pixel] > 0) means.push_back({pixel, static_cast<float>(sums_[pixel] / counts_[pixel])});
    }
    return means;
  }

 private:
  const Observations* observations_;
  std::vector<double> sums_;
  std::vector<std::int32_t> counts_;
  Index next_date_ = 0;
  Index added_ = 0;
};

class IdwModel final : public FillModel {
 public:
  IdwModel(double power, Index neighbours) : power_(power), neighbours_(neighbours) {}

  void save(Archive& /*archive*/) const override {}

  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override {
    const Domain& domain = observations.domain();
    // Several tiles' observations may be in reach.
    const MemoryNeeds needs{.bytes = 0, .pixel_bytes = 4 * SiteIndex::kBytesPerSite, .cell_bytes = 5};
    const Index length = slab_length(domain, needs + kConsumerNeeds, "idw");
    const Geometry geometry(domain.grid);
    PixelMeans means(observations);
    Field<float> from_means(domain.tile);
    Field<std::uint8_t> requested;
    Field<float> estimates;
    for (const Slab slab : cut_into_slabs(targets.dates(), length)) {
      targets.mark(slab, observations, requested);
      estimates.resize(domain.tile, std::ssize(slab));
      for (Index layer = 0; layer < std::ssize(slab); ++layer) {
        if (observations.count(slab[layer]) < neighbours_) {
          if (means.extend_to(observations.causal() ? slab[layer] + 1 : observations.dates())) {
            estimate(domain, geometry, means.scene(), domain.water.values(), from_means.values());
          }
          std::ranges::copy(from_means.values(), estimates.layer(layer).begin());
        } else {
          estimate(domain, geometry, observations.scene(slab[layer]), requested.layer(layer), estimates.layer(layer));
        }
      }
      consume(slab, estimates);
    }
  }

 private:
  /// Collective.
  void estimate(const Domain& domain, const Geometry& geometry, std::span<const Observation> scene,
                std::span<const std::uint8_t> requested, std::span<float> estimates) const {
    const SiteIndex sites(sites_in_reach(domain, geometry, scene, neighbours_));
    const Box patches = domain.tile.coarsened(kPatch);
    parallel_ranges(patches.area(), 16, [&](Range range) {
      NearestSites nearest(sites, neighbours_);
      for (Index index = range.first; index < range.last; ++index) {
        const Box corner{patches.get_y(index), patches.get_y(index) + 1, patches.get_x(index),
                         patches.get_x(index) + 1};
        const Box patch = corner.refined(kPatch).intersect(domain.tile);
        bool searched = false;
        for (Index y = patch.y0; y < patch.y1; ++y) {
          for (Index x = patch.x0; x < patch.x1; ++x) {
            const Index pixel = domain.tile.pixel_at(y, x);
            if (requested[pixel] == 0) continue;
            if (!std::exchange(searched, true)) nearest.focus_on(geometry.bounding_ball(patch));
            estimates[pixel] = weighted_mean(geometry, nearest.to(geometry.point(y, x)));
          }
        }
      }
    });
  }

  [[nodiscard]] float weighted_mean(const Geometry& geometry, std::span<const Neighbour> neighbours) const {
    if (neighbours.front().squared_chord == 0) return neighbours.front().site->value;
    const double nearest = geometry.distance(neighbours.front().squared_chord);
    double total = 0;
    double weights = 0;
    for (const auto [squared_chord, site] : neighbours) {
      const double closeness = nearest / geometry.distance(squared_chord);
      const double weight = power_ == 2 ? closeness * closeness : std::pow(closeness, power_);
      total += weight * site->value;
      weights += weight;
    }
    return static_cast<float>(total / weights);
  }

  double power_;
  Index neighbours_;
};

class Idw final : public GapFiller {
 public:
  explicit Idw(const Settings& settings)
      : power_(settings.real("power")), neighbours_(settings.integer("neighbours")) {}

  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& /*observations*/,
                                                     Random /*random*/) const override {
    return load({});
  }

  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& /*archive*/) const override {
    return std::make_unique<IdwModel>(power_, neighbours_);
  }

  [[nodiscard]] bool reuses_calibration_model() const override { return true; }

 private:
  double power_;
  Index neighbours_;
};

}  // namespace

std::vector<Setting> idw_settings() {
  return {Setting::real("power", 2, 0, 10, "Weights fall with this power of the distance"),
          Setting::integer("neighbours", 8, 1, 64, "The number of observations behind each estimate")};
}

std::unique_ptr<const GapFiller> idw(const Settings& settings) { return std::make_unique<Idw>(settings); }

}  // namespace halocline
