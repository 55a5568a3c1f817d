#include "fill/features/side_features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <format>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/filters/smoother.h"
#include "fill/merged.h"

namespace halocline {
namespace {

/// A gappy image, described by its value at a pixel and by local means with their weights.
struct SideImage {
  enum class Kind : std::uint8_t {
    /// In the target's units, and so given as a departure from the first guess.
    sensor,
    /// The first sensor less another.
    difference,
    /// Its means are given as departures from its value, as it shows fronts that way.
    covariate,
  };
  Kind kind;
  std::string name;
  /// Among the sensors or covariates. -1 is the first sensor.
  Index source;
  std::vector<Gaussian> filters;

  [[nodiscard]] Index columns() const { return 1 + (2 * std::ssize(filters)); }
};

class SideFeatureExtractor final : public FeatureExtractor {
 public:
  SideFeatureExtractor(const FeatureSet& inner, const Observations& observations, std::vector<SideImage> images)
      : observations_(&observations),
        one_field_(merged(observations)),
        inner_(inner.start(one_field_)),
        first_column_(inner.columns()),
        images_(std::move(images)),
        layers_(images_.size()) {
    for (std::size_t i = 0; i < images_.size(); ++i) {
      for (const Gaussian gaussian : images_[i].filters)
        layers_[i].smoothers.emplace_back(observations.domain(), gaussian);
    }
  }

  void prepare(Slab slab) override {
    inner_->prepare(slab);
    const Box& tile = observations_->domain().tile;
    sums_.resize(tile, 2 * std::ssize(slab));
    for (std::size_t i = 0; i < images_.size(); ++i) {
      Field<float>& values = layers_[i].values;
      values.resize(tile, std::ssize(slab));
      parallel_for(std::ssize(slab), [&](Index layer) {
        lay_out(images_[i], slab[layer], values, layer);
        for_lanes(tile.area(), [value = values.layer(layer).data(), total = sums_.layer(2 * layer).data(),
                                weight = sums_.layer((2 * layer) + 1).data()](Index pixel) {
          total[pixel] = std::isnan(value[pixel]) ? 0 : value[pixel];
          weight[pixel] = std::isnan(value[pixel]) ? 0 : 1;
        });
      });
      for (Smoother& smoother : layers_[i].smoothers) smoother.apply(sums_);
    }
  }

  void gather(const Segment& segment, ColumnWriter& columns) const override {
    inner_->gather(segment, columns);
    std::array<float, Segment::kLongest> scratch;
    for (const auto& [values, smoothers] : layers_) {
      columns.add(&values(segment.layer, segment.y, segment.x0));
      for (const Smoother& smoother : smoothers) {
        for (const Index sum : {0, 1})
          columns.add(smoother.row((2 * segment.layer) + sum, segment.y, segment.x0, segment.length, scratch.data()));
      }
    }
  }

  void finish(Table& rows, std::span<float> first_guess) const override {
    inner_->finish(rows, first_guess);
    Index column = first_column_;
    for (const SideImage& image : images_) {
      float* value = rows.data(column);
      const auto subtract = [&](float* from, const float* reference) {
        for_lanes(rows.rows(), [=](Index i) { from[i] -= reference[i]; });
      };
      for (Index mean = column + 1; mean < column + image.columns(); mean += 2) {
        for_lanes(rows.rows(), [total = rows.data(mean), weight = rows.data(mean + 1)](Index i) {
          total[i] = weight[i] > 1e-6F ? total[i] / weight[i] : kMissing;
        });
        if (image.kind == SideImage::Kind::sensor) subtract(rows.data(mean), first_guess.data());
        if (image.kind == SideImage::Kind::covariate && mean > column + 1)
          subtract(rows.data(mean), rows.data(column + 1));
      }
      if (image.kind == SideImage::Kind::sensor) subtract(value, first_guess.data());
      column += image.columns();
    }
  }

 private:
  struct Layers {
    Field<float> values;
    std::vector<Smoother> smoothers;
  };

  void lay_out(const SideImage& image, Index date, Field<float>& values, Index layer) {
    const std::span<const Observations> sources =
        image.kind == SideImage::Kind::covariate ? observations_->covariates() : observations_->sensors();
    (image.source < 0 ? *observations_ : sources[image.source]).spread(date, values, layer);
    if (image.kind != SideImage::Kind::difference) return;
    observations_->spread(date, sums_, 2 * layer);
    std::ranges::transform(sums_.layer(2 * layer), values.layer(layer), values.layer(layer).begin(), std::minus());
  }

  const Observations* observations_;
  Observations one_field_;
  std::unique_ptr<FeatureExtractor> inner_;
  Index first_column_;
  std::vector<SideImage> images_;
  std::vector<Layers> layers_;
  Field<float> sums_;
};

FeatureSet with_images(FeatureSet features, const std::vector<SideImage>& images) {
  if (images.empty()) return features;
  features.start = [inner = features, images](const Observations& observations) {
    return std::make_unique<SideFeatureExtractor>(inner, observations, images);
  };
  double cell_bytes = 8;
  for (const SideImage& image : images) {
    features.names.push_back(image.name);
    cell_bytes += 4;
    for (const Gaussian gaussian : image.filters) {
      features.names.push_back(std::format("{}, {} px", image.name, gaussian.sigma));
      features.names.push_back("weight of " + features.names.back());
      cell_bytes += 2 * Smoother::bytes_per_pixel(gaussian);
    }
  }
  features.needs.cell_bytes += std::lround(cell_bytes);
  return features;
}

}  // namespace

FeatureSet with_sensor_columns(FeatureSet features, const Observations& observations) {
  std::vector<SideImage> images;
  for (Index sensor = 0; sensor < std::ssize(observations.sensors()); ++sensor) {
    if (sensor == 0) images.push_back({SideImage::Kind::sensor, "sensor 1", -1, {{1, 1}, {4, 2}}});
    images.push_back({SideImage::Kind::sensor, std::format("sensor {}", sensor + 2), sensor, {{1, 1}, {4, 2}}});
    images.push_back(
        {SideImage::Kind::difference, std::format("sensor 1 less sensor {}", sensor + 2), sensor, {{4, 2}, {16, 8}}});
  }
  return with_images(std::move(features), images);
}

FeatureSet with_covariate_columns(FeatureSet features, const Observations& observations) {
  std::vector<SideImage> images;
  images.reserve(observations.covariates().size());
  for (Index covariate = 0; covariate < std::ssize(observations.covariates()); ++covariate) {
    images.push_back(
        {SideImage::Kind::covariate, std::format("covariate {}", covariate + 1), covariate, {{1, 1}, {4, 2}, {16, 8}}});
  }
  return with_images(std::move(features), images);
}

}  // namespace halocline
