#include "fill/cloudboost/space_time_smoother.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/filters/smoother.h"
#include "decomposition/grid/slabs.h"
#include "fill/cloudboost/chebyshev.h"

namespace halocline {
namespace {

// Only ratios matter: these are relative to the weights of the evidence.
constexpr GmrfPrior kRandomWalkPrior{
    .persistent = {1e-6F, 0.001F, 0.2F}, .change = {0.001F, 1.8F, 0.3F}, .transient = {}};
constexpr GmrfPrior kTransientPrior{
    .persistent = {4.5e-5F, 0.01F, 3}, .change = {1e-4F, 3, 4}, .transient = PenaltyWeights{1e-4F, 1.5F, 3.3F}};

/// Two-level solve: the coarse grid converges the long wavelengths and initializes the fine grid.
constexpr ChebyshevOptions kCoarseIterations{.iteration_count = 60, .condition_number = 1500};
constexpr ChebyshevOptions kFineIterations{.iteration_count = 20, .condition_number = 160};

/// Dates are solved in windows of at most this many, so that memory does not grow with the record.
constexpr Index kWindow = 128;
constexpr Index kOverlap = 16;

/// The reach of weakly supported observations, in blocks, and the weight at which they move an estimate half way.
constexpr Gaussian kLocalFilter{2, 1};
constexpr float kLocalPrior = 0.008F;
constexpr Index kLocalSlabDates = 8;

/// Solves one window after another in the same memory.
class WindowSolver {
 public:
  explicit WindowSolver(const Domain& domain)
      : coarse_(domain, 2 * SpaceTimeSmoother::kStep),
        fine_(domain, SpaceTimeSmoother::kStep),
        local_(domain.world, domain.tiling.coarsened(SpaceTimeSmoother::kStep), kLocalFilter) {}

  /// Collective.
  std::vector<SpillableArray<float>> solve(const Observations& anomalies, Range window, Range kept) {
    const Field<float> support = compute_support(anomalies, window);
    coarse_data_term_.collect(coarse_, anomalies, window, support);
    fine_data_term_.collect(fine_, anomalies, window, support);
    const Box blocks = fine_.tile().grown(1);
    const auto make_image = [&](Index date, const GmrfPrior& prior) {
      const Index layer = kept.first + date - window.first;
      const std::span<float> sum = solution_.layer(layer);
      if (prior.transient)
        std::ranges::transform(sum, solution_.layer(window.size() + layer), sum.begin(), std::plus());
      fine_.extend_ashore(sum);
      std::vector<float> image;
      image.reserve(SpaceTimeSmoother::kLayers * blocks.area());
      solution_.pack(layer, blocks, image);
      return image;
    };
    solve_prior(kTransientPrior);
    std::vector<SpillableArray<float>> images(kept.size());
    const auto& storage = anomalies.domain().resources.storage();
    parallel_for(kept.size(), [&](Index date) { images[date] = {storage, make_image(date, kTransientPrior)}; });
    solve_prior(kRandomWalkPrior);
    parallel_for(kept.size(), [&](Index date) {
      std::vector<float> image = make_image(date, kRandomWalkPrior);
      image.resize(SpaceTimeSmoother::kLayers * blocks.area());
      const Loaded<float> other = images[date].load();
      for_lanes(blocks.area(), [steady = image.data(), flickering = other.begin(), area = blocks.area()](Index i) {
        steady[area + i] = (steady[i] - flickering[i]) / 2;
        steady[i] -= steady[area + i];
      });
      images[date] = {storage, std::move(image)};
    });
    std::vector<Index> dates = find_weakly_supported_dates(anomalies.domain(), support);
    std::erase_if(dates, [&](Index layer) { return !kept.contains(window.first + layer); });
    for (const Slab slab : cut_into_slabs(dates, kLocalSlabDates))
      add_local_corrections(support, slab, storage, window.first - kept.first, images);
    return images;
  }

 private:
  /// The weight that `support` took from observations acts here instead, within the reach of one Gaussian. `layers`
  /// count within the window, and `offset` makes them indices of `images`. Collective.
  void add_local_corrections(const Field<float>& support, Slab layers, const std::shared_ptr<Storage>& storage,
                             Index offset, std::span<SpillableArray<float>> images) {
    const Box& tile = fine_.tile();
    const Box blocks = tile.grown(1);
    constexpr Index kRatio = Tiling::kBlock / SpaceTimeSmoother::kStep;
    Field<float> sums(tile, 2 * std::ssize(layers));
    parallel_for(std::ssize(layers), [&](Index i) {
      const Loaded<float> image = images[layers[i] + offset].load();
      for (Index y = tile.y0; y < tile.y1; ++y) {
        for (Index x = tile.x0; x < tile.x1; ++x) {
          const float factor = support(layers[i], y / kRatio, x / kRatio);
          const float weight = fine_data_term_.weights(layers[i], y, x);
          if (weight == 0 || factor == 1) continue;
          const float withheld = (1 - factor) / factor;
          sums(2 * i, y, x) =
              withheld * (fine_data_term_.totals(layers[i], y, x) - (weight * image[blocks.pixel_at(y, x)]));
          sums((2 * i) + 1, y, x) = withheld * weight;
        }
      }
    });
    local_.apply(sums);
    spare_.resize(fine_.box(), std::ssize(layers));
    parallel_for(std::ssize(layers), [&](Index i) {
      std::ranges::fill(spare_.layer(i), 0);
      for (Index y = tile.y0; y < tile.y1; ++y) {
        for_lanes(tile.width(), [total = local_.row(2 * i, y, tile.x0, tile.width(), nullptr),
                                 weight = local_.row((2 * i) + 1, y, tile.x0, tile.width(), nullptr),
                                 correction = &spare_(i, y, tile.x0)](Index x) {
          correction[x] = total[x] / (weight[x] + kLocalPrior);
        });
      }
      fine_.clear_land(spare_.layer(i));
    });
    fine_.exchange(spare_);
    parallel_for(std::ssize(layers), [&](Index i) {
      fine_.extend_ashore(spare_.layer(i));
      std::vector<float> correction;
      spare_.pack(i, blocks, correction);
      std::vector<float> image(std::from_range, images[layers[i] + offset].load());
      std::ranges::transform(correction, image, image.begin(), std::plus());
      images[layers[i] + offset] = {storage, std::move(image)};
    });
  }

  void solve_prior(const GmrfPrior& prior) {
    const Index layers = prior.parts() * fine_data_term_.weights.layers();
    coarse_solution_.resize(coarse_.box(), layers);
    std::ranges::fill(coarse_solution_.values(), 0);
    solve_chebyshev(coarse_, prior, coarse_data_term_, kCoarseIterations, coarse_solution_, spare_);
    solution_.resize(fine_.box(), layers);
    const Box& tile = fine_.tile();
    parallel_ranges(layers, 4, [&](Range some) {
      BlockImages image(tile, 2);
      image.resize(1);
      for (Index layer = some.first; layer < some.last; ++layer) {
        coarse_.extend_ashore(coarse_solution_.layer(layer));
        for (Index y = image.blocks().y0; y < image.blocks().y1; ++y)
          image.set_row(0, y, &coarse_solution_(layer, y, image.blocks().x0));
        std::ranges::fill(solution_.layer(layer), 0);
        for (Index y = tile.y0; y < tile.y1; ++y)
          std::ignore = image.row(0, y, tile.x0, tile.width(), &solution_(layer, y, tile.x0));
        fine_.clear_land(solution_.layer(layer));
      }
    });
    solve_chebyshev(fine_, prior, fine_data_term_, kFineIterations, solution_, spare_);
  }

  CoarseGrid coarse_;
  CoarseGrid fine_;
  Smoother local_;
  BlockDataTerm coarse_data_term_;
  BlockDataTerm fine_data_term_;
  Field<float> coarse_solution_;
  Field<float> solution_;
  Field<float> spare_;
};

}  // namespace

SpaceTimeSmoother::SpaceTimeSmoother(const Observations& anomalies) : dates_(anomalies.dates()) {
  if (anomalies.causal()) return;
  const Index dates = anomalies.dates();
  const Index inner = std::max<Index>(1, dates - (2 * kOverlap));
  const Index windows = ceil_div(inner, kWindow - (2 * kOverlap));
  const auto seam = [&](Index i) {
    return i == 0 ? 0 : std::min(dates, ((i == windows ? 2 : 1) * kOverlap) + (inner * i / windows));
  };
  WindowSolver solver(anomalies.domain());
  for (Index i = 0; i < windows; ++i) {
    const Range kept{seam(i), seam(i + 1)};
    const Range window{std::max<Index>(0, kept.first - kOverlap), std::min(dates, kept.last + kOverlap)};
    std::ranges::move(solver.solve(anomalies, window, kept), dates_.begin() + kept.first);
  }
}

SpaceTimeSmoother SpaceTimeSmoother::extract_from(Observations& anomalies) {
  SpaceTimeSmoother smoother(anomalies);
  if (!anomalies.causal()) anomalies = smoother.residuals(anomalies);
  return smoother;
}

void SpaceTimeSmoother::lay_out(Index date, BlockImages& images, Index place, Index layers) const {
  const Box& blocks = images.blocks();
  const Loaded<float> values = dates_[date].load();
  const std::vector<float> zeros(values.size() == 0 ? blocks.width() : 0);
  for (Index row = 0; row < layers * blocks.height(); ++row) {
    images.set_row((place * kLayers) + (row / blocks.height()), blocks.y0 + (row % blocks.height()),
                   values.size() == 0 ? zeros.data() : &values[row * blocks.width()]);
  }
}

Observations SpaceTimeSmoother::residuals(const Observations& anomalies) const {
  const Domain& domain = anomalies.domain();
  const Box& tile = domain.tile;
  std::vector<SpillableArray<Observation>> scenes(anomalies.dates());
  parallel_ranges(anomalies.dates(), 1, [&](Range dates) {
    BlockImages images(tile, kStep);
    images.resize(1);
    std::vector<float> row(tile.width());
    for (Index date = dates.first; date < dates.last; ++date) {
      const Loaded<Observation> seen = anomalies.scene(date);
      if (seen.size() == 0) continue;
      lay_out(date, images, 0, 1);
      Scene scene(seen.begin(), seen.end());
      Index row_end = 0;
      for (auto& [pixel, value] : scene) {
        if (pixel >= row_end) {
          std::ignore = images.row(0, tile.get_y(pixel), tile.x0, tile.width(), row.data());
          row_end = tile.pixel_at(tile.get_y(pixel), tile.x1);
        }
        value -= row[pixel - row_end + tile.width()];
      }
      scenes[date] = {domain.resources.storage(), std::move(scene)};
    }
  });
  return anomalies.with_scenes(std::move(scenes));
}

}  // namespace halocline
