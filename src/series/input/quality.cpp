#include "series/input/quality.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

namespace halocline::series {
namespace {

std::vector<Index> observed_in(std::span<const double> values) {
  std::vector<Index> observed;
  for (Index at = 0; at < std::ssize(values); ++at) {
    if (!std::isnan(values[at])) observed.push_back(at);
  }
  return observed;
}

Index remove(std::span<const Index> rejected, std::span<double> values) {
  for (const Index at : rejected) values[at] = std::nan("");
  return std::ssize(rejected);
}

}  // namespace

Index remove_out_of_range(const QualityRules& rules, std::span<double> values) {
  std::vector<Index> rejected;
  for (Index at = 0; at < std::ssize(values); ++at) {
    if (values[at] < rules.lowest.value_or(-HUGE_VAL) || values[at] > rules.highest.value_or(HUGE_VAL))
      rejected.push_back(at);
  }
  return remove(rejected, values);
}

Index remove_spikes(double height, bool causal, std::span<const Index> days, std::span<double> values) {
  const std::vector<Index> observed = observed_in(values);
  const Index count = std::ssize(observed);
  std::vector<Index> rejected;
  for (Index at = 0; at < count; ++at) {
    const bool has_next = at + 1 < count && (!causal || days[observed[at + 1]] == days[observed[at]]);
    const Index one = at > 0 ? at - 1 : causal ? -1 : 2;
    const Index other = has_next ? at + 1 : at - 2;
    if (std::min(one, other) < 0 || one >= count) continue;
    const auto [low, high] = std::minmax(values[observed[one]], values[observed[other]]);
    const double value = values[observed[at]];
    if (value > high + height || value < low - height) rejected.push_back(observed[at]);
  }
  return remove(rejected, values);
}

Index remove_flat_lines(Index length, bool causal, std::span<const Index> days, std::span<double> values) {
  const std::vector<Index> observed = observed_in(values);
  std::vector<Index> rejected;
  for (const auto run : observed | std::views::chunk_by([&](Index a, Index b) { return values[a] == values[b]; })) {
    if (std::ssize(run) < length) continue;
    std::ranges::copy_if(run, std::back_inserter(rejected),
                         [&](Index at) { return !causal || days[at] >= days[run[length - 1]]; });
  }
  return remove(rejected, values);
}

}  // namespace halocline::series
