#include "report/pages/validation_maps.h"

#include <array>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>

namespace halocline::report {
namespace {

/// Each of them costs a fill of the whole date.
constexpr Index kMaxFrames = 24;

/// Adds a tile's cells of one date, given in transformed units.
void add_scene(const TestSet& test_set, Index date, std::span<const Observation> scene, Digest& digest) {
  constexpr Index kBatch = 4096;
  std::vector<float> values;
  std::vector<io::Sample> samples;
  for (const auto batch : scene | std::views::chunk(kBatch)) {
    values.clear();
    samples.clear();
    for (const Observation& cell : batch) values.push_back(cell.value);
    test_set.to_physical(values);
    for (const Observation& cell : batch) samples.push_back({cell.pixel, values[samples.size()]});
    digest.add(date, test_set.split.hidden.domain().tile, samples);
  }
}

/// The water cells of some dates that have no observation.
Observations gaps_on(const Observations& observations, std::span<const Index> dates) {
  const Domain& domain = observations.domain();
  std::vector<SpillableArray<Observation>> scenes(observations.dates());
  Field<std::uint8_t> requested;
  for (const Index date : dates) {
    Targets::gaps({date, date + 1}).mark(std::span(&date, 1), observations, requested);
    Scene gaps;
    for (std::int32_t pixel = 0; pixel < domain.tile.area(); ++pixel) {
      if (requested.values()[pixel] != 0) gaps.push_back({pixel, 0});
    }
    scenes[date] = {domain.resources.storage(), std::move(gaps)};
  }
  return {observations.shared_domain(), std::move(scenes)};
}

}  // namespace

ValidationMaps map_validation(MapGrid& map, const TestSet& test_set, const FittedCandidate& candidate) {
  const auto& [training, visible, hidden] = test_set.split;
  const Domain& domain = hidden.domain();
  map.count_water(domain.world, domain.water);
  // The method's own sweep needs most of the memory.
  const std::vector<Index> dates =
      choose_frames(map, Targets::make_cells(hidden).dates(), kMaxFrames, domain.resources.working_bytes() / 8);
  const Digest blank(map, hidden.dates(), dates);
  ValidationMaps maps{dates, blank, blank, blank, blank, blank};
  for (Index date = 0; date < hidden.dates(); ++date) {
    add_scene(test_set, date, visible.scene(date), maps.observed);
    add_scene(test_set, date, hidden.scene(date), maps.observed);
  }
  for (const Index date : dates) {
    for (Digest* digest : {&maps.visible, &maps.filled}) add_scene(test_set, date, visible.scene(date), *digest);
  }

  const Observations gaps = gaps_on(visible, dates);
  const std::array parts = {std::pair{&maps.filled, &Estimate::value}, std::pair{&maps.lower, &Estimate::lower},
                            std::pair{&maps.upper, &Estimate::upper}};
  candidate.predict_slabs(visible, Targets::make_cells(gaps), [&](Slab slab, const EstimateAt& estimate_at) {
    for (const auto& [layer, date] : std::views::enumerate(slab)) {
      const Loaded<Observation> cells = gaps.scene(date);
      Scene scene(cells.begin(), cells.end());
      for (const auto& [digest, part] : parts) {
        for (Observation& cell : scene) cell.value = estimate_at(layer, cell.pixel).*part;
        add_scene(test_set, date, scene, *digest);
      }
    }
  });
  for (Digest* digest : {&maps.observed, &maps.visible, &maps.filled, &maps.lower, &maps.upper})
    digest->finish(domain.world);
  return maps;
}

}  // namespace halocline::report
