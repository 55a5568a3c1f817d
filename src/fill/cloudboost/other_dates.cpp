#include "fill/cloudboost/other_dates.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>

#include "core/fast_math.h"
#include "core/parallel.h"
#include "core/vectors.h"

namespace halocline {
namespace {

constexpr Index kScales = OtherDates::kScales;
constexpr Index kAnomalyLayer = OtherDates::kSumLayers;
constexpr Index kTimeLayer = kAnomalyLayer + 1;
/// The time of an observation that does not exist.
constexpr float kNever = -1e9F;

/// exp(-age / tau) for each scale, in arithmetic that vectorises. The floors keep subnormal numbers out.
[[gnu::always_inline]] inline std::array<float, kScales> decays(float age) {
  std::array<float, kScales> factors{rough_exp2(std::max(age * (-std::numbers::log2e_v<float> / 16), -50.0F))};
  for (Index scale = 1; scale < kScales; ++scale) {
    const float floored = std::max(factors[scale - 1], 0.01F);
    const float fourth_power = (floored * floored) * (floored * floored);
    factors[scale] = fourth_power * fourth_power;
  }
  return factors;
}

Field<float> empty_traces(const Box& tile) {
  Field<float> traces(tile, kTimeLayer + 1);
  std::ranges::fill(traces.layer(kAnomalyLayer), kMissing);
  std::ranges::fill(traces.layer(kTimeLayer), kNever);
  return traces;
}

}  // namespace

OtherDates::OtherDates(const Observations& anomalies)
    : anomalies_(&anomalies),
      past_(empty_traces(anomalies.domain().tile)),
      future_(past_),
      successors_(anomalies.dates()) {
  const Domain& domain = anomalies.domain();
  const double step = domain.time.typical_step();
  for (const double day : domain.time.days)
    times_.push_back(static_cast<float>((day - domain.time.days.front()) / step));

  for (Index date = anomalies.dates() - 1; date >= 0 && !anomalies.causal(); --date) {
    const Loaded<Observation> scene = anomalies.scene(date);
    std::vector<Trace> successors(scene.size());
    parallel_ranges(scene.size(), 2048, [&, traces = future_.values(), area = domain.tile.area()](Range part) {
      for (Index i = part.first; i < part.last; ++i) {
        for (Index layer = 0; layer <= kTimeLayer; ++layer)
          successors[i][layer] = traces[(layer * area) + scene[i].pixel];
      }
      absorb(future_, date, std::span(&scene[part.first], part.size()));
    });
    successors_[date] = {domain.resources.storage(), std::move(successors)};
  }
}

void OtherDates::absorb(Field<float>& traces, Index date, std::span<const Observation> part) const {
  const Index area = traces.box().area();
  const float now = times_[date];
  for (const auto [pixel, anomaly] : part) {
    float* trace = &traces.values()[pixel];
    const auto decay = decays(std::abs(now - trace[kTimeLayer * area]));
    for (Index scale = 0; scale < kScales; ++scale) {
      float& total = trace[2 * scale * area];
      float& weight = trace[((2 * scale) + 1) * area];
      total = (total * decay[scale]) + anomaly;
      weight = (weight * decay[scale]) + 1;
    }
    trace[kAnomalyLayer * area] = anomaly;
    trace[kTimeLayer * area] = now;
  }
}

void OtherDates::evaluate_row(Index date, Index layer, Index y, Field<float>& sums, Field<float>& nearest) const {
  for_lanes(past_.box().width(), [area = past_.box().area(), now = times_[date], past = past_.row(0, y).data(),
                                  future = future_.row(0, y).data(), sum = sums.row(layer * kSumLayers, y).data(),
                                  near = nearest.row(layer * kNearestLayers, y).data()](Index i) {
    const float since = std::abs(now - past[(kTimeLayer * area) + i]);
    const float until = std::abs(now - future[(kTimeLayer * area) + i]);
    const auto behind = decays(since);
    const auto ahead = decays(until);
#pragma GCC unroll 8
    for (Index k = 0; k < kSumLayers; ++k) {
      sum[(k * area) + i] = (past[(k * area) + i] * behind[k / 2]) + (future[(k * area) + i] * ahead[k / 2]);
    }
    near[i] = past[(kAnomalyLayer * area) + i];
    near[area + i] = future[(kAnomalyLayer * area) + i];
    near[(2 * area) + i] = since;
    near[(3 * area) + i] = until;
  });
}

void OtherDates::evaluate(Index date, Index layer, Field<float>& sums, Field<float>& nearest) {
  const Box& tile = past_.box();
  for (; next_date_ <= date; ++next_date_) {
    const Loaded<Observation> scene = anomalies_->scene(next_date_);
    const Loaded<Trace> successors = std::exchange(successors_[next_date_], {}).load();
    parallel_ranges(tile.height(), 1 + (4096 / (tile.width() + 1)),
                    [&, traces = future_.values(), area = tile.area()](Range rows) {
                      const std::span<const Observation> part =
                          within(scene, {rows.first * tile.width(), rows.last * tile.width()});
                      for (const Observation& observation : anomalies_->causal() ? part.first(0) : part) {
                        const Trace& successor = successors[&observation - scene.begin()];
                        for (Index k = 0; k <= kTimeLayer; ++k) traces[(k * area) + observation.pixel] = successor[k];
                      }
                      for (Index row = rows.first; next_date_ == date && row < rows.last; ++row)
                        evaluate_row(date, layer, tile.y0 + row, sums, nearest);
                      absorb(past_, next_date_, part);
                    });
  }
}

}  // namespace halocline
