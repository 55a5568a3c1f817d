#include "evaluate/masking/validation_split.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <vector>

#include "core/error.h"
#include "decomposition/grid/slabs.h"
#include "evaluate/masking/masking.h"

namespace halocline {
namespace {

Split hide_dates(const Observations& observations, double share, Random random) {
  std::vector<Index> order = dates_in({0, observations.dates()});
  std::erase_if(order, [&](Index date) { return observations.count(date) == 0; });
  std::ranges::sort(order, {}, [&](Index date) { return random.bits(date); });
  std::vector<bool> chosen(observations.dates());
  const Index count = std::max<Index>(1, std::lround(share * static_cast<double>(order.size())));
  for (const Index date : order | std::views::take(count)) chosen[date] = true;
  return hide_where(observations, [&](Index date, Index /*pixel*/) { return chosen[date]; });
}

Split hide_in_shape(const Observations& observations, const SplitDesign& design, Random random) {
  if (design.shape == MaskShape::dates) return hide_dates(observations, design.share, random);
  if (design.shape == MaskShape::pixels) {
    return hide_where(observations, [&](Index date, Index pixel) {
      return random.uniform(observations.domain().cell_key(date, pixel)) < design.share;
    });
  }
  return hide_under_clouds(observations, {.share = design.share}, random);
}

/// `inside` on the period's dates, and `outside` on the others, for every sensor and covariate.
Observations spliced(const Observations& outside, const Observations& inside, Range period) {
  std::vector<SpillableArray<Observation>> scenes = outside.scenes();
  std::copy_n(inside.scenes().begin() + period.first, period.size(), scenes.begin() + period.first);
  const auto each = [&](std::span<const Observations> from_outside, std::span<const Observations> from_inside) {
    std::vector<Observations> all;
    all.reserve(from_outside.size());
    for (const auto& [a, b] : std::views::zip(from_outside, from_inside)) all.push_back(spliced(a, b, period));
    return all;
  };
  std::vector<Observations> sensors = each(outside.sensors(), inside.sensors());
  return outside.with_scenes(std::move(scenes))
      .with(std::move(sensors), each(outside.covariates(), inside.covariates()));
}

ValidationSplit split_in_period(const Observations& observations, const SplitDesign& design, Range period,
                                Random random) {
  const Observations inside =
      hide_where(observations, [&](Index date, Index) { return !period.contains(date); }).visible;
  if (inside.count() == 0) fail("the period to score on has no observation; choose another");
  Split split = hide_in_shape(inside, design, random);
  return {hide_where(observations, [&](Index date, Index) { return period.contains(date); }).visible,
          spliced(observations, split.visible, period), std::move(split.hidden)};
}

ValidationSplit split_whole(const Observations& observations, const SplitDesign& design, Random random) {
  const Split split = hide_in_shape(observations, design, random);
  return {split.visible, split.visible, split.hidden};
}

}  // namespace

ValidationSplit split_for_validation(const Observations& observations, const SplitDesign& design, Random random) {
  ValidationSplit split = design.period ? split_in_period(observations, design, *design.period, random)
                                        : split_whole(observations, design, random);
  if (split.hidden.count() == 0)
    fail("none of the {} observations was hidden; raise --share, or give more data", observations.count());
  if (split.training.count() == 0) fail("no observation is left to learn from; hide less, or give more dates");
  return split;
}

}  // namespace halocline
