#include "io/quality/value_sample.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "core/field.h"
#include "core/random.h"

namespace halocline::io {
namespace {

constexpr Index kMinCapacity = 1 << 15;
constexpr Index kMaxCapacity = 1 << 18;
constexpr Index kCapacityPerDate = 32;
constexpr int kMaxLevel = 63;

}  // namespace

std::vector<double> ValueSample::get_values() const {
  std::vector<double> values(cells.size());
  std::ranges::transform(cells, values.begin(), &SampledValue::value);
  return values;
}

void ValueSampler::Extreme::merge(const Extreme& other) {
  if (other.value == value) count += other.count;
  if (other.value < value) *this = other;
}

ValueSampler::ValueSampler(Index date_count)
    : capacity_(std::clamp(kCapacityPerDate * date_count, kMinCapacity, kMaxCapacity)),
      extremes_(2 * date_count, {HUGE_VAL, 0}) {}

void ValueSampler::add(Index date, std::span<const Sample> samples) {
  const Random random = Random(0).branch(date);
  const std::uint64_t max_hash = std::numeric_limits<std::uint64_t>::max() >> static_cast<unsigned>(level_.load());
  std::vector<Entry> selected;
  Extreme minimum{HUGE_VAL, 0};
  Extreme maximum = minimum;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto [pixel, value] = samples[i];
    minimum.merge({value, 1});
    maximum.merge({-value, 1});
    // The value tells apart the samples that regridding puts in one pixel.
    const std::uint64_t hash = random.bits(pixel ^ std::bit_cast<Index>(value));
    if (hash > max_hash) continue;
    const bool adjacent = i + 1 < samples.size() && samples[i + 1].pixel == pixel + 1;
    const float neighbour = adjacent ? static_cast<float>(std::clamp(samples[i + 1].value, -3e38, 3e38)) : kMissing;
    selected.push_back({{value, neighbour, static_cast<std::int32_t>(date)}, std::countl_zero(hash | 1U)});
  }
  const std::scoped_lock lock(mutex_);
  extremes_[2 * date].merge(minimum);
  extremes_[(2 * date) + 1].merge(maximum);
  std::ranges::copy_if(selected, std::back_inserter(entries_),
                       [&](const Entry& entry) { return entry.level >= level_; });
  while (std::ssize(entries_) > capacity_ && level_ < kMaxLevel)
    std::erase_if(entries_, [level = ++level_](const Entry& entry) { return entry.level < level; });
}

std::vector<ValueCount> ValueSampler::reduce_extremes(const mpi::Communicator& world) const {
  std::vector<double> values(extremes_.size());
  std::ranges::transform(extremes_, values.begin(), &Extreme::value);
  world.reduce(values, mpi::Reduction::min);
  std::vector<Index> counts(extremes_.size());
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = extremes_[i].value == values[i] ? extremes_[i].count : 0;
  world.reduce(counts, mpi::Reduction::sum);
  std::map<double, Index> max_counts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    Index& count = max_counts[i % 2 == 0 ? values[i] : -values[i]];
    count = std::max(count, counts[i]);
  }
  std::vector<ValueCount> extremes;
  extremes.reserve(max_counts.size());
  for (const auto& [value, count] : max_counts) extremes.push_back({value, count});
  return extremes;
}

ValueSample ValueSampler::finish(const mpi::Communicator& world) const {
  std::vector<Index> counts(kMaxLevel + 1);
  for (const Entry& entry : entries_) ++counts[entry.level];
  world.reduce(counts, mpi::Reduction::sum);
  // Below the highest level of any rank, the counts are incomplete and the sample would not fit.
  const Index min_level = world.max(level_);
  Index level = kMaxLevel;
  for (Index total = counts[level]; level > min_level && total + counts[level - 1] <= capacity_;)
    total += counts[--level];
  std::vector<SampledValue> local;
  for (const Entry& entry : entries_) {
    if (entry.level >= level) local.push_back(entry.cell);
  }
  ValueSample sample{world.all_gather(local), reduce_extremes(world)};
  std::ranges::sort(sample.cells, {}, &SampledValue::value);
  return sample;
}

}  // namespace halocline::io
