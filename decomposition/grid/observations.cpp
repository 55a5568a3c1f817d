#include "decomposition/grid/observations.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "mpi/exact_sum.h"

namespace halocline {

Observations::Observations(std::shared_ptr<const Domain> domain, std::vector<SpillableArray<Observation>> scenes)
    : domain_(std::move(domain)), scenes_(std::move(scenes)) {
  counts_.reserve(scenes_.size());
  for (const auto& scene : scenes_) counts_.push_back(scene.size());
  domain_->world.reduce(counts_, mpi::Reduction::sum);
}

Observations Observations::with(std::vector<Observations> sensors, std::vector<Observations> covariates) const {
  Observations joint = *this;
  joint.sensors_ = std::move(sensors);
  joint.covariates_ = std::move(covariates);
  return joint;
}

Observations Observations::as_causal() const {
  Observations causal = *this;
  causal.causal_ = true;
  return causal;
}

Observations Observations::before(Index date) const {
  Observations past = *this;
  std::fill(past.scenes_.begin() + date, past.scenes_.end(), SpillableArray<Observation>());
  std::fill(past.counts_.begin() + date, past.counts_.end(), 0);
  for (Observations& sensor : past.sensors_) sensor = sensor.before(date);
  for (Observations& covariate : past.covariates_) covariate = covariate.before(date);
  return past;
}

Observations Observations::with_scenes(std::vector<SpillableArray<Observation>> scenes) const {
  Observations changed(domain_, std::move(scenes));
  changed.sensors_ = sensors_;
  changed.covariates_ = covariates_;
  changed.causal_ = causal_;
  return changed;
}

Index Observations::count() const { return std::reduce(counts_.begin(), counts_.end()); }

std::vector<Loaded<Observation>> Observations::load_sensor_scenes(Index date) const {
  std::vector<Loaded<Observation>> scenes = {scene(date)};
  for (const Observations& sensor : sensors_) scenes.push_back(sensor.scene(date));
  return scenes;
}

Index Observations::count_with_sensors(Index date) const {
  Index total = count(date);
  for (const Observations& sensor : sensors_) total += sensor.count(date);
  return total;
}

Index Observations::local_count() const {
  Index count = 0;
  for (const auto& scene : scenes_) count += scene.size();
  return count;
}

void Observations::spread(Index date, Field<float>& field, Index layer) const {
  std::ranges::fill(field.layer(layer), kMissing);
  const Box& tile = domain_->tile;
  Index y = tile.y0;
  for (const auto [pixel, value] : scene(date)) {
    while (pixel >= tile.pixel_at(y, tile.x1)) ++y;
    field(layer, y, tile.x0 + pixel - tile.pixel_at(y, tile.x0)) = value;
  }
}

void Observations::for_each_by_pixel(const std::function<void(Index, std::span<const Observation>)>& use) const {
  constexpr Index kBatchObservations = Index{1} << 19;
  for (Index first = 0; first < dates();) {
    std::vector<Loaded<Observation>> batch;
    for (Index held = 0; first + std::ssize(batch) < dates() && held < kBatchObservations;
         held += batch.back().size()) {
      batch.push_back(scene(first + std::ssize(batch)));
    }
    parallel_ranges(domain_->tile.area(), 4096, [&](Range pixels) {
      for (Index i = 0; i < std::ssize(batch); ++i) use(first + i, within(batch[i], pixels));
    });
    first += std::ssize(batch);
  }
}

double Observations::mean() const {
  mpi::ExactSum sum;
  for (Index date = 0; date < dates(); ++date) {
    for (const Observation& observation : scene(date)) sum.add(observation.value);
  }
  return sum.total(domain_->world) / static_cast<double>(std::max<Index>(1, count()));
}

}  // namespace halocline
