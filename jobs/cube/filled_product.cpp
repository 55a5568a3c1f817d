#include "jobs/cube/filled_product.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <format>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/parallel.h"
#include "core/phases.h"
#include "core/vectors.h"
#include "io/ingest/flag.h"
#include "io/output/output_variables.h"

namespace halocline::jobs {
namespace {

using io::Flag;

using io::kFillValue;
constexpr std::size_t kRejectedImage = 1 + std::to_underlying(io::Ancillary::rejected);

io::OutputCube describe(const io::RasterHeader& header, const ProductOptions& options, std::size_t image_count,
                        bool has_outliers) {
  io::OutputCube cube{
      header.layout, options.attributes, {io::decoded_variable(header)}, options.format, options.chunks};
  for (std::size_t image = 1; image < image_count; ++image)
    cube.variables.push_back(io::describe_ancillary(header, static_cast<io::Ancillary>(image - 1), options.level));
  cube.variables.push_back(io::flag_variable(header));
  if (has_outliers) cube.variables.push_back(io::describe_ancillary(header, io::Ancillary::rejected));
  io::link_ancillary_variables(cube.variables);
  return cube;
}

/// Rounds to a power of two no greater than `step`, which leaves zeros that deflate quickly.
[[gnu::always_inline]] inline float rounded(float value, float step) {
  const auto power = std::bit_cast<float>(std::bit_cast<std::int32_t>(step) & 0x7f800000);
  // Adding and taking away a number this large drops the digits below the power.
  const float shift = power * 0x1.8p23F;
  return std::abs(value) < power * 0x1p22F ? (value + shift) - shift : value;
}

}  // namespace

/// What is known of one date.
struct FilledProduct::Day {
  Loaded<io::Sample> samples;
  Loaded<std::int32_t> ice;
  Loaded<std::int32_t> outliers;
  std::vector<Loaded<Observation>> sensors;
  /// For each pixel. Empty without a maximum gap.
  std::vector<std::uint8_t> in_long_gap;
};

FilledProduct::FilledProduct(const PreprocessedInput& preprocessed, const ProductOptions& options,
                             io::CheckpointDirectory& store)
    : preprocessed_(&preprocessed),
      range_(preprocessed.space.get_estimate_range(preprocessed.cube.header)),
      image_count_(options.level == 0 ? 1 : (preprocessed.space.transform == Transform::none ? 3 : 4)),
      has_outliers_(count_cells(*preprocessed.cube.domain, preprocessed.outliers) > 0),
      accepted_(options.causal ? preprocessed.accepted.as_causal() : preprocessed.accepted),
      writer_(preprocessed.cube.domain->world, preprocessed.cube.domain->tiling,
              describe(preprocessed.cube.header, options, image_count_, has_outliers_), options.files, store,
              options.append),
      gap_flags_(preprocessed.cube.domain->tile) {
  const std::span<std::int8_t> flags = gap_flags_.values();
  std::ranges::transform(preprocessed.cube.domain->water.values(), flags.begin(), [](std::uint8_t water) {
    return std::to_underlying(water != 0 ? Flag::extrapolated : Flag::land);
  });
  for (Index date = 0; date < accepted_.dates(); ++date) {
    for (const Loaded<Observation>& scene : accepted_.load_sensor_scenes(date)) {
      for (const Observation& cell : scene) flags[cell.pixel] = std::to_underlying(Flag::filled);
    }
  }
  if (options.max_gap) long_gaps_.emplace(accepted_, *options.max_gap);
}

FilledProduct::Day FilledProduct::load_day(Index date) {
  const io::Cube& cube = preprocessed_->cube;
  Day day{cube.samples[date].load(), (cube.ice.empty() ? SpillableArray<std::int32_t>() : cube.ice[date]).load(),
          preprocessed_->outliers[date].load()};
  for (const Observations& sensor : accepted_.sensors()) day.sensors.push_back(sensor.scene(date));
  if (long_gaps_) day.in_long_gap.assign_range(long_gaps_->advance_to(date));
  return day;
}

void FilledProduct::flag_row(const Day& day, const BoundedEstimates& estimates, Index layer, Index y) {
  const Box& tile = flags_.box();
  std::ranges::copy(gap_flags_.row(0, y), flags_.row(layer, y).begin());
  for_lanes(tile.width(), [flag = flags_.row(layer, y).data(),
                           beyond = estimates.extrapolated->row(layer, y).data()](Index i) {
    flag[i] = (flag[i] != std::to_underlying(Flag::land)) & (beyond[i] != 0) ? std::to_underlying(Flag::extrapolated)
                                                                             : flag[i];
  });
  const Range pixels{tile.pixel_at(y, tile.x0), tile.pixel_at(y, tile.x1)};
  const std::span<std::int8_t> flags = flags_.layer(layer);
  for (Index pixel = pixels.first; pixel < pixels.last && long_gaps_; ++pixel) {
    if (day.in_long_gap[pixel] != 0 && flags[pixel] != std::to_underlying(Flag::land))
      flags[pixel] = std::to_underlying(Flag::unfilled);
  }
  for (const auto& sensor : day.sensors) {
    for (const Observation& cell : within(sensor, pixels)) flags[cell.pixel] = std::to_underlying(Flag::other_sensor);
  }
  for (const std::int32_t pixel :
       std::span(std::ranges::lower_bound(day.ice, pixels.first), std::ranges::lower_bound(day.ice, pixels.last))) {
    if (flags[pixel] != std::to_underlying(Flag::land)) flags[pixel] = std::to_underlying(Flag::ice);
  }
}

template <class T>
void FilledProduct::fill_row(const BoundedEstimates& estimates, Index layer, Index y, Images<T>& images) const {
  const Index width = flags_.box().width();
  thread_local std::vector<float> physical;
  physical.resize(image_count_ * width);
  float* value = physical.data();
  std::ranges::copy(estimates.values->row(layer, y), value);
  if (image_count_ > 1) {
    for_lanes(width, [=, half_width = estimates.half_widths->row(layer, y).data()](Index i) {
      value[width + i] = value[i] - half_width[i];
      value[(2 * width) + i] = value[i] + half_width[i];
    });
  }
  if (image_count_ > 3) {
    for_lanes(width, [=, shift = estimates.mean_shifts->row(layer, y).data()](Index i) {
      value[(3 * width) + i] = value[i] + shift[i];
    });
  }
  invert(preprocessed_->space.transform, physical);
  // A mean keeps 8 bits, far more than are significant.
  if (image_count_ > 3)
    for_lanes(width, [mean = value + (3 * width)](Index i) { mean[i] = rounded(mean[i], std::abs(mean[i]) / 128); });
  if (image_count_ > 1) {
    // An end moves by under 2% of its distance from the estimate, and in a logarithm by under 2% of itself.
    for_lanes(width, [=, largest_share = preprocessed_->space.transform == Transform::log10 ? 1.0F : 1e30F](Index i) {
      const float lower = value[width + i];
      const float upper = value[(2 * width) + i];
      value[width + i] =
          std::min(value[i], rounded(lower, std::min(value[i] - lower, largest_share * std::abs(lower)) / 32));
      value[(2 * width) + i] = std::max(value[i], rounded(upper, (upper - value[i]) / 32));
    });
  }
  for (std::size_t image = 0; image < image_count_; ++image) {
    for_lanes(width, [lowest = static_cast<T>(std::max(range_.lowest, -kFillValue / 2)),
                      highest = static_cast<T>(std::min(range_.highest, kFillValue / 2)),
                      estimate = value + (image * width), flag = flags_.row(layer, y).data(),
                      out = images.at(image).row(layer, y).data()](Index i) {
      const T bounded = std::min(std::max<T>(estimate[i], lowest), highest);
      const bool empty = (flag[i] <= std::to_underlying(Flag::ice)) | (flag[i] == std::to_underlying(Flag::unfilled));
      out[i] = empty ? static_cast<T>(kFillValue) : bounded;
    });
  }
}

template <class T>
void FilledProduct::restore_observations(const Day& day, Index layer, Index y, Images<T>& images) {
  const Box& tile = flags_.box();
  const Range pixels{tile.pixel_at(y, tile.x0), tile.pixel_at(y, tile.x1)};
  const std::span<std::int8_t> flags = flags_.layer(layer);
  if (has_outliers_) std::ranges::fill(images[kRejectedImage].row(layer, y), static_cast<T>(kFillValue));
  const std::int32_t* outlier = std::ranges::lower_bound(day.outliers, pixels.first);
  for (const auto [pixel, value] : within<io::Sample>(day.samples, pixels)) {
    if (outlier != day.outliers.end() && *outlier == pixel) {
      ++outlier;
      images[kRejectedImage].layer(layer)[pixel] = static_cast<T>(value);
      if (flags[pixel] != std::to_underlying(Flag::unfilled)) flags[pixel] = std::to_underlying(Flag::outlier);
      continue;
    }
    flags[pixel] = std::to_underlying(Flag::observed);
    for (Field<T>& image : std::span(images).first(image_count_)) image.layer(layer)[pixel] = static_cast<T>(value);
  }
}

template <class T>
void FilledProduct::write_as(Slab dates, const BoundedEstimates& estimates, Images<T>& images) {
  const io::Cube& cube = preprocessed_->cube;
  const Box& tile = cube.domain->tile;
  std::vector<std::size_t> used(image_count_);
  std::ranges::iota(used, 0);
  if (has_outliers_) used.push_back(kRejectedImage);
  for (const std::size_t image : used) images.at(image).resize(tile, std::ssize(dates));
  flags_.resize(tile, std::ssize(dates));
  std::vector<Day> days;
  for (const Index date : dates) days.push_back(load_day(date));
  parallel_rows(std::ssize(dates), {tile.y0, tile.y1}, tile.width(), [&](Index layer, Index y) {
    flag_row(days[layer], estimates, layer, y);
    fill_row(estimates, layer, y, images);
    restore_observations(days[layer], layer, y, images);
  });
  writer_.write(dates, [&](io::CubeWriter& file, Slab records, Index first_layer) {
    for (const std::size_t image : used) {
      const std::string suffix(image == 0 ? "" : io::kAncillarySuffixes.at(image - 1));
      file.write(cube.header.name + suffix, records, images.at(image), first_layer);
    }
    file.write(cube.header.name + "_flag", records, flags_, first_layer);
  });
}

void FilledProduct::write(Slab dates, const BoundedEstimates& estimates) {
  const PhaseTimer timer(Phase::write);
  if (preprocessed_->cube.header.packing.double_precision) {
    write_as(dates, estimates, doubles_);
  } else {
    write_as(dates, estimates, floats_);
  }
}

}  // namespace halocline::jobs
