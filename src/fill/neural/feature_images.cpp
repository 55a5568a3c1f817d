#include "fill/neural/feature_images.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "core/parallel.h"
#include "core/phases.h"
#include "core/vectors.h"

namespace halocline {

using Channels = AutoencoderShape;

FeatureImages::FeatureImages(const FeatureSet& features, const Observations& observations, Index halo,
                             double sensor_error)
    : observations_(&observations),
      features_(features.start(observations)),
      channels_(get_channels(features)),
      halo_(observations.domain().tiling, observations.domain().world.rank(), halo),
      sensor_precision_(static_cast<float>(1 / (sensor_error * sensor_error))),
      tables_(thread_count(), Table(features.columns(), 2 * Segment::kLongest)) {}

MemoryNeeds FeatureImages::needs(const FeatureSet& features, const Domain& domain, Index halo) {
  // An exchange holds two more copies of the halo.
  const Index pixels = domain.tile.area();
  const Index held = (3 * domain.tile.grown(halo).area()) - (2 * pixels);
  const Index bytes = held * (get_channels(features) + 2) * bytes_of<float>;
  return features.needs + MemoryNeeds{.cell_bytes = ceil_div(bytes, std::max<Index>(1, pixels))};
}

void FeatureImages::prepare(Slab slab, const Observations* hidden) {
  const PhaseTimer timer(Phase::features);
  const Domain& domain = observations_->domain();
  const Box& tile = domain.tile;
  features_->prepare(slab);
  // No date writes to land, or to what no tile owns, so those need clearing only once.
  const Index layers = std::ssize(slab) * (channels_ + 1);
  if (layers > images_.layers()) images_ = Field<float>(halo_.box(), layers, kMissing);
  images_.resize(halo_.box(), layers);
  first_guess_.resize(tile, std::ssize(slab));
  parallel_rows(std::ssize(slab), {tile.y0, tile.y1}, 8 * tile.width(), [&](Index layer, Index y) {
    const std::span<const std::uint8_t> row = domain.water.row(0, y);
    for (auto first = std::ranges::find(row, 1); first != row.end(); first = std::find(first, row.end(), 1)) {
      auto last = first + std::min(Segment::kLongest, row.end() - first);
      while (last[-1] == 0) --last;
      lay_features({layer, slab[layer], y, tile.x0 + (first - row.begin()), last - first}, tables_[thread_slot()]);
      first = last;
    }
  });
  parallel_for(std::ssize(slab), [&](Index layer) { lay_observations(layer, slab[layer], hidden); });
  halo_.exchange(domain.world, images_);
}

void FeatureImages::lay_features(const Segment& segment, Table& rows) {
  const auto [layer, date, y, x0, length] = segment;
  std::array<std::uint8_t, Segment::kLongest> everywhere;
  everywhere.fill(1);
  rows.set_rows(0);
  ColumnWriter columns(rows, std::span(everywhere).first(length), length);
  features_->gather(segment, columns);
  rows.set_rows(length);
  features_->finish(rows, std::span(&first_guess_(layer, y, x0), length));

  const std::uint8_t* water = &observations_->domain().water(0, y, x0);
  for (Index column = 0; column < rows.columns(); ++column) {
    for_lanes(length,
              [water, in = rows.data(column), out = &at(layer, Channels::kFixedChannels + column, y, x0)](Index i) {
                const float value = in[i];
                out[i] = water[i] != 0 ? value : kMissing;
              });
  }
  for (const auto& [channel, value] : {std::pair{Channels::kValue, 0.0F},
                                       {Channels::kPrecision, 0.0F},
                                       {Channels::kWater, 1.0F},
                                       {channels_, kMissing}}) {
    for_lanes(length, [water, on_water = value, out = &at(layer, channel, y, x0)](Index i) {
      out[i] = water[i] != 0 ? on_water : kMissing;
    });
  }
}

void FeatureImages::lay_observations(Index layer, Index date, const Observations* hidden) {
  const Box& tile = first_guess_.box();
  const auto cell = [&](Index channel, Index pixel) -> float& {
    return at(layer, channel, tile.get_y(pixel), tile.get_x(pixel));
  };
  const std::span<const float> guess = first_guess_.layer(layer);
  const auto add = [&](const Observations& source, float precision) {
    for (const auto [pixel, value] : source.scene(date)) {
      cell(Channels::kValue, pixel) += precision * (value - guess[pixel]);
      cell(Channels::kPrecision, pixel) += precision;
    }
  };
  add(*observations_, 1);
  for (const Observations& sensor : observations_->sensors()) add(sensor, sensor_precision_);
  if (hidden == nullptr) return;
  for (const auto [pixel, value] : hidden->scene(date)) cell(channels_, pixel) = value - guess[pixel];
}

void FeatureImages::cut(Index layer, const Box& box, std::span<float> images) const {
  const Box known = box.intersect(images_.box());
  if (known != box) std::ranges::fill(images, kMissing);
  for (Index channel = 0; channel < std::ssize(images) / box.area(); ++channel) {
    for (Index y = known.y0; y < known.y1; ++y) {
      std::copy_n(&images_((layer * (channels_ + 1)) + channel, y, known.x0), known.width(),
                  &images[(channel * box.area()) + box.pixel_at(y, known.x0)]);
    }
  }
}

void standardise_images(std::span<const Scale> scales, Index pixels, std::span<float> images) {
  const auto image = [&](Index channel) { return images.subspan(channel * pixels, pixels); };
  const Scale target = scales.back();
  const Index channels = std::ssize(scales) - 1;
  // Observations get the target's units, so that an estimate can stand in for one.
  for_lanes(pixels, [target, value = image(Channels::kValue).data(), precision = image(Channels::kPrecision).data()](
                        Index i) { value[i] = (value[i] - (target.centre * precision[i])) / target.spread; });
  for (Index channel = 0; channel < channels; ++channel)
    (channel < Channels::kFixedChannels ? Scale() : scales[channel]).standardise_inputs(image(channel));
  if (std::ssize(images) > channels * pixels) target.standardise_targets(image(channels));
}

}  // namespace halocline
