#include "prepare/screened_cube.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"

namespace halocline {
namespace {

/// Fewer distinct values have no range to speak of.
constexpr std::size_t kMinFenceValues = 20;
/// The fence lies this many central ranges, or for a logarithm at least this many decades, beyond the central range.
constexpr double kFenceRanges = 10;
constexpr double kFenceDecades = 3;

std::span<const double> select_positive(std::span<const double> sorted) {
  return {std::ranges::upper_bound(sorted, 0.0), sorted.end()};
}

/// From the 1st to the 99th percentile, of the distinct values if that is wider. At least one is cut at each end.
io::ValidRange find_central_range(std::span<const double> sorted) {
  std::vector<double> distinct;
  std::ranges::unique_copy(sorted, std::back_inserter(distinct));
  if (distinct.size() < kMinFenceValues) return {};
  const std::size_t cut = 1 + (sorted.size() / 100);
  const std::size_t distinct_cut = 1 + (distinct.size() / 100);
  return {std::min(sorted[cut], distinct[distinct_cut]),
          std::max(sorted[sorted.size() - 1 - cut], distinct[distinct.size() - 1 - distinct_cut])};
}

/// A value outside it is a gross error, whatever its neighbours hold.
io::ValidRange find_fence(const io::Cube& cube, const ValueSpace& space) {
  const std::vector<double> values = cube.value_sample.get_values();
  const io::ValidRange central =
      find_central_range(space.transform == Transform::log10 ? select_positive(values) : values);
  if (central.highest == kUnbounded) return {};
  const double width = central.highest - central.lowest;
  if (space.transform == Transform::log10) {
    // Retrieval noise gives values just below zero, which are no gross errors.
    return {-io::get_quantile(select_positive(values), 0.5),
            central.highest * std::max(std::pow(10, kFenceDecades), central.highest / central.lowest)};
  }
  const bool heavy_tail = space.transform == Transform::log1p || space.physical_range.lowest >= 0;
  const double headroom = heavy_tail ? std::pow(10, kFenceDecades) * width : kFenceRanges * width;
  const double tolerance = std::min(width, (space.physical_range.highest / 20) - (space.physical_range.lowest / 20));
  const double margin = std::max(kFenceRanges * width, std::abs(central.lowest) / 2);
  return {std::max(central.lowest - margin, std::min(space.physical_range.lowest, central.lowest) - tolerance),
          std::min(central.highest + std::max(headroom, margin),
                   std::max(space.physical_range.highest, central.highest) + tolerance)};
}

CellList find_values_outside(const io::Cube& cube, const io::ValidRange& fence) {
  CellList cells(cube.samples.size());
  const std::vector<io::ValueCount>& extremes = cube.value_sample.extremes;
  if (extremes.empty() || (extremes.front().value >= fence.lowest && extremes.back().value <= fence.highest))
    return cells;
  parallel_for(std::ssize(cells), [&](Index date) {
    std::vector<std::int32_t> pixels;
    for (const auto [pixel, value] : cube.samples[date].load()) {
      if (value < fence.lowest || value > fence.highest) pixels.push_back(static_cast<std::int32_t>(pixel));
    }
    cells[date] = {cube.domain->resources.storage(), std::move(pixels)};
  });
  return cells;
}

void merge_into(CellList& cells, const CellList& more, const Domain& domain) {
  for (std::size_t date = 0; date < cells.size(); ++date) {
    std::vector<std::int32_t> pixels;
    std::ranges::set_union(cells[date].load(), more[date].load(), std::back_inserter(pixels));
    cells[date] = {domain.resources.storage(), std::move(pixels)};
  }
}

/// Zeros that are a detection limit enter a logarithm as about the smallest positive value.
double find_zero_value(const io::ValueSample& sample, Transform transform) {
  const std::vector<double> values = sample.get_values();
  const std::span<const double> positive = select_positive(values);
  const bool censored = 50 * std::ranges::equal_range(values, 0.0).size() > values.size() + 100;
  return transform == Transform::log10 && censored && !positive.empty() ? io::get_quantile(positive, 0.005) : 0;
}

}  // namespace

ScreenedCube transform_and_screen(const io::Cube& cube, const ValueSpace& space, ScreeningOptions options) {
  const Domain& domain = *cube.domain;
  Index sample_count = 0;
  for (const SpillableArray<io::Sample>& samples : cube.samples) sample_count += samples.size();
  sample_count = domain.world.sum(sample_count);
  const Observations all = transformed(cube, space.transform, find_zero_value(cube.value_sample, space.transform));
  if (all.count() == 0 && sample_count > 0) {
    fail("no value of '{}' in {} can be taken with the transform {}; choose another with --transform", cube.header.name,
         cube.header.file, transform_name(space.transform));
  }
  ScreenedCube screened{all, all, CellList(all.dates())};
  if (options.enabled) {
    screened.outliers = find_values_outside(cube, find_fence(cube, space));
    const Observations fenced = remove_cells(all, screened.outliers);
    const auto [outliers, suspects] =
        classify_outliers(options.causal ? fenced.as_causal() : fenced, space.transform, cube.header.find_quantity());
    merge_into(screened.outliers, outliers, domain);
    screened.accepted = remove_cells(fenced, outliers);
    screened.trusted = remove_cells(screened.accepted, suspects);
  }
  const Index outlier_count = count_cells(domain, screened.outliers);
  const Index suspect_count = screened.accepted.count() - screened.trusted.count();
  if (outlier_count + suspect_count > 0) {
    log_info(
        "screening '{}' in {}: {} of {} values are outliers, and {} more are left out of the fit; --screen none keeps "
        "them",
        cube.header.name, cube.header.file, outlier_count, sample_count, suspect_count);
  }
  if (const Index unusable = sample_count - outlier_count - screened.accepted.count(); unusable > 0) {
    log_info("{} values cannot be taken with the transform {}; they stay in the output, and out of the fit", unusable,
             transform_name(space.transform));
  }
  return screened;
}

}  // namespace halocline
