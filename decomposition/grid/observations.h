#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "decomposition/grid/domain.h"
#include "decomposition/memory/storage.h"

namespace halocline {

/// One observed pixel, numbered within the tile.
struct Observation {
  std::int32_t pixel;
  float value;
};

/// One date's observations on one tile, in pixel order.
using Scene = std::vector<Observation>;

/// The part of a list in pixel order that lies on a range of pixels.
template <class T = Observation>
std::span<const T> within(std::type_identity_t<std::span<const T>> list, Range pixels) {
  return {std::ranges::lower_bound(list, pixels.first, {}, &T::pixel),
          std::ranges::lower_bound(list, pixels.last, {}, &T::pixel)};
}

/// The observed water cells of a cube, in the space where methods work. Copies share their scenes.
class Observations {
 public:
  /// Takes a scene for each date. Collective.
  Observations(std::shared_ptr<const Domain> domain, std::vector<SpillableArray<Observation>> scenes);

  [[nodiscard]] const Domain& domain() const { return *domain_; }
  [[nodiscard]] const std::shared_ptr<const Domain>& shared_domain() const { return domain_; }
  [[nodiscard]] Index dates() const { return std::ssize(scenes_); }

  [[nodiscard]] Loaded<Observation> scene(Index date) const { return scenes_[date].load(); }
  [[nodiscard]] const std::vector<SpillableArray<Observation>>& scenes() const { return scenes_; }

  /// Over all tiles.
  [[nodiscard]] Index count(Index date) const { return counts_[date]; }
  [[nodiscard]] Index count() const;
  /// On this tile.
  [[nodiscard]] Index local_count() const;

  /// Lays a date's values on a layer that covers the tile. The rest of the layer becomes NaN.
  void spread(Index date, Field<float>& field, Index layer) const;

  /// Calls `use(date, part)` for every observation, on several threads. Each pixel's come in the order of their dates,
  /// and never at the same time.
  void for_each_by_pixel(const std::function<void(Index, std::span<const Observation>)>& use) const;

  /// The mean of all values. Collective.
  [[nodiscard]] double mean() const;

  /// The same quantity from other sensors, calibrated to this one, on the same domain.
  [[nodiscard]] std::span<const Observations> sensors() const { return sensors_; }
  /// The date's scene of this sensor, and then of each other.
  [[nodiscard]] std::vector<Loaded<Observation>> load_sensor_scenes(Index date) const;
  /// By all sensors, over all tiles.
  [[nodiscard]] Index count_with_sensors(Index date) const;
  /// Other quantities on the same domain.
  [[nodiscard]] std::span<const Observations> covariates() const { return covariates_; }
  [[nodiscard]] Observations with(std::vector<Observations> sensors, std::vector<Observations> covariates) const;
  [[nodiscard]] Observations alone() const { return with({}, {}); }

  /// If so, an estimate may rest only on its own date and earlier ones.
  [[nodiscard]] bool causal() const { return causal_; }
  [[nodiscard]] Observations as_causal() const;
  /// Without what any source holds for `date` and later.
  [[nodiscard]] Observations before(Index date) const;
  /// With other scenes, and all else the same. Collective.
  [[nodiscard]] Observations with_scenes(std::vector<SpillableArray<Observation>> scenes) const;

 private:
  std::shared_ptr<const Domain> domain_;
  std::vector<SpillableArray<Observation>> scenes_;
  std::vector<Index> counts_;
  std::vector<Observations> sensors_;
  std::vector<Observations> covariates_;
  bool causal_ = false;
};

/// Calls `use(sensor_value, reference_value)` for each cell of this tile that both observed on `date`.
template <class Use>
void for_each_shared_cell(const Observations& sensor, const Observations& reference, Index date, const Use& use) {
  const Loaded<Observation> known = reference.scene(date);
  const Observation* next = known.begin();
  for (const auto [pixel, value] : sensor.scene(date)) {
    while (next != known.end() && next->pixel < pixel) ++next;
    if (next != known.end() && next->pixel == pixel) use(value, next->value);
  }
}

}  // namespace halocline
