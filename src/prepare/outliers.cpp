#include "prepare/outliers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <optional>
#include <span>
#include <utility>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/grid/halo.h"
#include "decomposition/grid/slabs.h"
#include "prepare/block_means.h"
#include "prepare/neighbour_steps.h"

namespace halocline {
namespace {

constexpr Index kRadius = 4;
constexpr Index kWindowSide = (2 * kRadius) + 1;
constexpr Index kLanes = 16;
/// A window with fewer observations, its centre included, has no usable median.
constexpr Index kMinWindowCount = 5;
/// Up to this many, all may belong to one error, so the centre is also compared with other dates.
constexpr Index kMaxSparseCount = 12;
/// The nearest dates with observations, on each side, that are searched.
constexpr Index kSearchDateCount = 6;
/// Fewer block means have no range.
constexpr Index kMinEnvelopeCount = 3;

/// A residual exceeds a threshold if it exceeds all three.
struct Threshold {
  float neighbour_steps;
  float median_deviations;
  /// For a logarithmic transform only.
  float decades;
};
constexpr Threshold kSuspect{12, 2.5F, 0};
/// For a value that also lies well outside the range of the other dates.
constexpr Threshold kSuspectInTime{12, 1.5F, 0};
constexpr Threshold kSpike{16, 0, 1.2F};
constexpr Threshold kGrossPatch{32, 8, 2};
/// Beyond the range of the other dates, for an observation with few neighbours.
constexpr Threshold kSparseSuspect{8, 1, 0};
/// Where cloud lowers values, a high one is suspect only at this multiple of the thresholds.
constexpr float kHighValueTolerance = 3;

/// An observation less a reference, and the reference's own spread.
struct Departure {
  float residual = 0;
  float median_deviation = 0;
};

/// From the median. Reorders and overwrites `window`.
Departure compute_departure(float value, std::span<float> window) {
  const auto find_median = [&] {
    std::ranges::nth_element(window, window.begin() + (std::ssize(window) / 2));
    return window[window.size() / 2];
  };
  const float median = find_median();
  for (float& other : window) other = std::abs(other - median);
  return {value - median, find_median()};
}

struct Thresholds {
  float neighbour_step;
  /// One decade in transformed units; 0 without a logarithm.
  float decade;
  bool cloud_lowers_values;

  [[nodiscard]] bool is_exceeded(const Threshold& threshold, const Departure& departure) const {
    const float min_residual = threshold.decades * decade;
    const float by_steps = threshold.neighbour_steps * neighbour_step;
    // In a logarithm, no field is rough enough to excuse a much larger factor.
    const float limit = min_residual > 0 ? std::clamp(by_steps, min_residual, 1.25F * min_residual) : by_steps;
    return std::abs(departure.residual) > std::max(limit, threshold.median_deviations * departure.median_deviation);
  }
  /// No residual up to this exceeds a spatial threshold.
  [[nodiscard]] float get_min_residual() const {
    return std::min(kSuspect.neighbour_steps * neighbour_step, decade > 0 ? kSpike.decades * decade : HUGE_VALF);
  }
  [[nodiscard]] bool is_suspect(Threshold threshold, const Departure& departure) const {
    if (cloud_lowers_values && departure.residual > 0) threshold.neighbour_steps *= kHighValueTolerance;
    return is_exceeded(threshold, departure);
  }
};

struct Candidate {
  Observation cell;
  /// From the same date's window; zero if that has too few values.
  Departure spatial;
  /// Whether the window has at most two other values like this one.
  bool isolated = false;
  bool sparse = false;
};

/// For `count` pixels from `centre` on: the observations in each window, and those over `limit` from its centre.
void count_window_values(const float* centre, Index stride, Index count, float limit, std::int32_t* valid_counts,
                         std::int32_t* distant_counts) {
  std::fill_n(valid_counts, count, 0);
  std::fill_n(distant_counts, count, 0);
  for (Index dy = -kRadius; dy <= kRadius; ++dy) {
    for_lanes(count, [=, row = centre + (dy * stride)](Index i) {
      std::int32_t valid = 0;
      std::int32_t distant = 0;
      for (Index dx = -kRadius; dx <= kRadius; ++dx) {
        valid += static_cast<std::int32_t>(!std::isnan(row[i + dx]));
        distant += static_cast<std::int32_t>(std::abs(row[i + dx] - centre[i]) > limit);
      }
      valid_counts[i] += valid;
      distant_counts[i] += distant;
    });
  }
}

Candidate examine_window(Observation cell, const float* centre, Index stride) {
  std::array<float, kWindowSide * kWindowSide> window;
  Index count = 0;
  for (Index dy = -kRadius; dy <= kRadius; ++dy) {
    for (Index dx = -kRadius; dx <= kRadius; ++dx) {
      window[count] = centre[(dy * stride) + dx];
      count += std::isnan(window[count]) ? 0 : 1;
    }
  }
  Candidate candidate{.cell = cell, .sparse = count <= kMaxSparseCount};
  if (count < kMinWindowCount) return candidate;
  std::array scratch = window;
  const Departure departure = candidate.spatial = compute_departure(cell.value, std::span(scratch).first(count));
  candidate.isolated = std::ranges::count_if(std::span(window).first(count), [&](float other) {
                         return 2 * std::abs(other - cell.value) < std::abs(departure.residual);
                       }) <= 3;
  return candidate;
}

/// `images` has the date's values with their halo in `layer`, and a further layer that vector loads may run into.
std::vector<Candidate> find_candidates(std::span<const Observation> scene, const Box& tile, const Field<float>& images,
                                       Index layer, const Thresholds& thresholds) {
  const Index stride = images.box().width();
  std::vector<std::int32_t> valid_counts(round_up(tile.width(), kLanes));
  std::vector<std::int32_t> distant_counts(valid_counts.size());
  std::vector<Candidate> candidates;
  for (auto first = scene.begin(), last = first; first != scene.end(); first = last) {
    const Index y = tile.get_y(first->pixel);
    const Index row_end = tile.pixel_at(y, tile.x1);
    for (++last; last != scene.end() && last->pixel < row_end && last->pixel - last[-1].pixel <= kLanes;) ++last;
    const float* run = &images(layer, y, tile.x1 - (row_end - first->pixel));
    count_window_values(run, stride, round_up(last[-1].pixel - first->pixel + 1, kLanes), thresholds.get_min_residual(),
                        valid_counts.data(), distant_counts.data());
    for (const Observation& cell : std::span(first, last)) {
      const Index i = cell.pixel - first->pixel;
      // Otherwise the median cannot be over the limit from the centre.
      if (valid_counts[i] > kMaxSparseCount && 2 * distant_counts[i] < valid_counts[i]) continue;
      const Candidate candidate = examine_window(cell, run + i, stride);
      if (candidate.sparse || thresholds.is_suspect(kSuspectInTime, candidate.spatial) ||
          thresholds.is_exceeded(candidate.isolated ? kSpike : kGrossPatch, candidate.spatial))
        candidates.push_back(candidate);
    }
  }
  return candidates;
}

/// `observed_dates` ascend, and include `date`.
std::vector<Index> select_other_dates(std::span<const Index> observed_dates, Index date, bool causal) {
  const Index position = std::ranges::lower_bound(observed_dates, date) - observed_dates.begin();
  const Index end = causal ? position : std::min(std::ssize(observed_dates), position + kSearchDateCount + 1);
  std::vector<Index> others(observed_dates.begin() + std::max<Index>(0, position - kSearchDateCount),
                            observed_dates.begin() + end);
  std::erase(others, date);
  return others;
}

/// By how much a value lies outside the 10th to 90th percentile of `reference`, and half that range. Reorders it.
std::optional<Departure> compute_excess(float value, std::span<float> reference) {
  if (std::ssize(reference) < kMinEnvelopeCount) return std::nullopt;
  const auto low = reference.begin() + ((std::ssize(reference) + 4) / 10);
  const auto high = reference.end() - 1 - (low - reference.begin());
  std::ranges::nth_element(reference, low);
  std::nth_element(low + 1, high, reference.end());
  return Departure{value - std::clamp(value, *low, *high), (*high - *low) / 2};
}

enum class Verdict : std::uint8_t { valid, suspect, outlier };

Verdict classify(const Candidate& candidate, const std::optional<Departure>& temporal, const Thresholds& thresholds) {
  const Departure& spatial = candidate.spatial;
  // In the direction of the spatial residual, as a fraction of it.
  const float excess = temporal && spatial.residual != 0 ? temporal->residual / spatial.residual : 0;
  const bool within_range = temporal && excess <= 0;
  if (!within_range && thresholds.is_exceeded(candidate.isolated ? kSpike : kGrossPatch, spatial))
    return Verdict::outlier;
  if (candidate.sparse && temporal) {
    if (thresholds.is_exceeded(kGrossPatch, *temporal)) return Verdict::outlier;
    if (thresholds.is_suspect(kSparseSuspect, *temporal)) return Verdict::suspect;
  }
  const bool suspect = !within_range && thresholds.is_suspect(excess > 0.35F ? kSuspectInTime : kSuspect, spatial);
  return suspect ? Verdict::suspect : Verdict::valid;
}

std::vector<Verdict> classify_candidates(const Observations& observations, const BlockMeans& block_means, Index date,
                                         std::span<const Index> other_dates, std::span<const Candidate> candidates,
                                         const Thresholds& thresholds) {
  std::vector<Verdict> verdicts(candidates.size(), Verdict::valid);
  if (candidates.empty()) return verdicts;
  std::vector<Loaded<float>> means;
  for (const Index other : other_dates) means.push_back(block_means.load(other));
  std::vector<float> reference;
  std::vector<std::size_t> rejected;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    reference.clear();
    for (const Loaded<float>& other : means) block_means.collect_nearby(other, candidates[i].cell.pixel, reference);
    verdicts[i] = classify(candidates[i], compute_excess(candidates[i].cell.value, reference), thresholds);
    if (verdicts[i] != Verdict::valid && candidates[i].spatial.residual != 0) rejected.push_back(i);
  }
  // A feature that is smaller than a block shows only in its own pixel: within two dates, or on half of them.
  std::vector<Index> balances(rejected.size());
  std::vector<bool> repeated(rejected.size());
  for (const Index other : rejected.empty() ? other_dates.first(0) : other_dates) {
    const Loaded<Observation> scene = observations.scene(other);
    for (std::size_t k = 0; k < rejected.size(); ++k) {
      const auto& [cell, spatial, isolated, sparse] = candidates[rejected[k]];
      for (const Observation& same : within(scene, {cell.pixel, cell.pixel + 1})) {
        const bool alike = 3 * std::abs(same.value - cell.value) < std::abs(spatial.residual);
        repeated[k] = repeated[k] || alike;
        balances[k] += alike ? (std::abs(other - date) <= 2 ? 2 * kSearchDateCount : 1) : -1;
      }
    }
  }
  for (std::size_t k = 0; k < rejected.size(); ++k) {
    if (repeated[k] && balances[k] >= 0) verdicts[rejected[k]] = Verdict::valid;
  }
  return verdicts;
}

}  // namespace

OutlierClassification classify_outliers(const Observations& observations, Transform transform,
                                        const Quantity& quantity) {
  const Domain& domain = observations.domain();
  const std::vector<float> neighbour_steps = measure_neighbour_steps(observations);
  const float decade =
      transform == Transform::none ? 0 : static_cast<float>(std::numbers::ln10 / get_log_base(transform));
  std::vector<Index> dates = dates_in({0, observations.dates()});
  std::erase_if(dates, [&](Index date) { return observations.count(date) == 0; });

  OutlierClassification result{CellList(observations.dates()), CellList(observations.dates())};
  const HaloPlan halo(domain.tiling, domain.world.rank(), kRadius);
  constexpr MemoryNeeds kNeeds{.bytes = 0, .pixel_bytes = 4, .cell_bytes = 32};
  // One date for each thread, if there is room.
  const Index room = domain.resources.working_bytes() / (kNeeds.cell_bytes * std::max<Index>(1, halo.box().area()));
  const Index length = domain.world.reduced(
      std::max(slab_length(domain, kNeeds, "screening"), std::min(room, 4 * thread_count())), mpi::Reduction::min);
  const std::vector<Slab> slabs = cut_into_slabs(dates, length);
  const BlockMeans block_means(observations, slabs);
  Field<float> images;
  for (const Slab slab : slabs) {
    images.resize(halo.box(), std::ssize(slab) + 1);
    images.resize(halo.box(), std::ssize(slab));
    parallel_for(std::ssize(slab), [&](Index layer) { observations.spread(slab[layer], images, layer); });
    halo.exchange(domain.world, images);
    parallel_for(std::ssize(slab), [&](Index layer) {
      const Index date = slab[layer];
      if (!(neighbour_steps[date] > 0)) return;
      const Thresholds thresholds{neighbour_steps[date], decade, quantity.cloud_lowers_values};
      const std::vector<Candidate> candidates =
          find_candidates(observations.scene(date), domain.tile, images, layer, thresholds);
      const std::vector<Verdict> verdicts =
          classify_candidates(observations, block_means, date, select_other_dates(dates, date, observations.causal()),
                              candidates, thresholds);
      std::vector<std::int32_t> outliers;
      std::vector<std::int32_t> suspects;
      for (std::size_t i = 0; i < candidates.size(); ++i) {
        if (verdicts[i] != Verdict::valid)
          (verdicts[i] == Verdict::outlier ? outliers : suspects).push_back(candidates[i].cell.pixel);
      }
      result.outliers[date] = {domain.resources.storage(), std::move(outliers)};
      result.suspects[date] = {domain.resources.storage(), std::move(suspects)};
    });
  }
  return result;
}

Observations remove_cells(const Observations& observations, const CellList& cells) {
  std::vector<SpillableArray<Observation>> scenes = observations.scenes();
  parallel_for(observations.dates(), [&](Index date) {
    if (cells[date].size() == 0) return;
    const Loaded<std::int32_t> removed = cells[date].load();
    const std::int32_t* next = removed.begin();
    Scene scene;
    scene.reserve(scenes[date].size());
    for (const Observation& cell : observations.scene(date)) {
      while (next != removed.end() && *next < cell.pixel) ++next;
      if (next == removed.end() || *next != cell.pixel) scene.push_back(cell);
    }
    scenes[date] = {observations.domain().resources.storage(), std::move(scene)};
  });
  return observations.with_scenes(std::move(scenes));
}

Index count_cells(const Domain& domain, const CellList& cells) {
  Index count = 0;
  for (const SpillableArray<std::int32_t>& pixels : cells) count += pixels.size();
  return domain.world.sum(count);
}

}  // namespace halocline
