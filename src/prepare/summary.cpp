#include "prepare/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace halocline {
namespace {

struct Weighted {
  double value;
  double weight;
};

/// Where half of the weight lies on each side of a gap, this is the middle of the gap.
double compute_median(std::vector<Weighted>& values, double total) {
  std::ranges::sort(values, {}, [](const Weighted& item) { return std::pair(item.value, item.weight); });
  double below = 0;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    below += values[i].weight;
    if (std::abs((2 * below) - total) <= 1e-12 * total) return std::midpoint(values[i].value, values[i + 1].value);
    if (2 * below > total) return values[i].value;
  }
  return values.back().value;
}

double compute_statistic(std::vector<Weighted>& values, Statistic statistic) {
  double total = 0;
  double sum = 0;
  for (const auto [value, weight] : values) {
    total += weight;
    sum += weight * (statistic == Statistic::geomean ? std::log(value) : value);
  }
  switch (statistic) {
    case Statistic::geomean: return std::exp(sum / total);
    case Statistic::median: return compute_median(values, total);
    case Statistic::min: return std::ranges::min(values, {}, &Weighted::value).value;
    case Statistic::max: return std::ranges::max(values, {}, &Weighted::value).value;
    default: return sum / total;
  }
}

}  // namespace

PeriodSummary::PeriodSummary(Index pixels, Statistic statistic, double threshold)
    : statistic_(statistic),
      threshold_(threshold),
      pixels_(pixels),
      values_(statistic == Statistic::median ? pixels : 0) {}

Index PeriodSummary::bytes(Index pixels, Statistic statistic, Index dates) {
  return pixels *
         ((2 * bytes_of<PixelSummary>)+(statistic == Statistic::median ? 2 * (dates + 2) * bytes_of<double> : 0));
}

void PeriodSummary::add(const io::Reading& reading) {
  const bool has_shares = !reading.flags.empty() || !reading.get(io::Ancillary::filled_share).empty();
  const std::vector<io::Sample> shares = has_shares ? reading.compute_filled_shares() : std::vector<io::Sample>();
  const std::vector<io::Sample> means =
      reading.get(io::Ancillary::mean).empty() ? std::vector<io::Sample>() : reading.compute_means();
  for (std::size_t i = 0; i < reading.samples.size(); ++i) {
    const auto [pixel, value] = reading.samples[i];
    if (statistic_ == Statistic::geomean && value <= 0) {
      ++left_out_;
      continue;
    }
    PixelSummary& sum = pixels_[pixel];
    switch (statistic_) {
      case Statistic::mean: sum.value += means.empty() ? value : means[i].value; break;
      case Statistic::geomean: sum.value += std::log(value); break;
      case Statistic::median: values_[pixel].push_back(value); break;
      case Statistic::min: sum.value = sum.count == 0 ? value : std::min(sum.value, value); break;
      case Statistic::max: sum.value = sum.count == 0 ? value : std::max(sum.value, value); break;
    }
    ++sum.count;
    if (value < threshold_) ++sum.below;
    if (has_shares) sum.filled += shares[i].value;
  }
}

std::vector<PixelSummary> PeriodSummary::finish() {
  std::vector<PixelSummary> map;
  std::vector<Weighted> values;
  for (Index pixel = 0; pixel < std::ssize(pixels_); ++pixel) {
    if (pixels_[pixel].count == 0) continue;
    PixelSummary& sum = map.emplace_back(std::exchange(pixels_[pixel], {}));
    sum.pixel = pixel;
    const auto count = static_cast<double>(sum.count);
    if (statistic_ == Statistic::mean) sum.value /= count;
    if (statistic_ == Statistic::geomean) sum.value = std::exp(sum.value / count);
    if (statistic_ != Statistic::median) continue;
    values.clear();
    for (const double value : values_[pixel]) values.push_back({value, 1});
    values_[pixel].clear();
    sum.value = compute_median(values, count);
  }
  return map;
}

RegionSummary summarize_region(std::span<const PixelSummary> map, std::span<const Index> region,
                               std::span<const double> areas, Statistic statistic) {
  std::vector<Weighted> values;
  double area = 0;
  double filled = 0;
  double below = 0;
  auto at = std::ranges::lower_bound(map, region.empty() ? 0 : region.front(), {}, &PixelSummary::pixel);
  for (const Index pixel : region) {
    while (at != map.end() && at->pixel < pixel) ++at;
    if (at == map.end() || at->pixel != pixel) continue;
    values.push_back({at->value, areas[pixel]});
    area += areas[pixel];
    filled += areas[pixel] * at->filled_share();
    below += areas[pixel] * at->below_share();
  }
  if (values.empty()) return {NAN, NAN, 0, NAN, NAN};
  return {compute_statistic(values, statistic), filled / area, std::ssize(values), below, below / area};
}

}  // namespace halocline
