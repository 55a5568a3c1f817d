#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/noise.h"
#include "evaluate/scoring/comparison.h"
#include "jobs/cube/methods.h"
#include "support/networks.h"
#include "support/world.h"

namespace halocline::test {
namespace {

constexpr Index kDates = 24;
constexpr Box kGrid{0, 30, 0, 44};

bool is_water(Index /*y*/, Index x) { return x > 3; }

float noise_at(Index seed, Index date, Index y, Index x) {
  float value = 0;
  Noise{.random = Random(seed), .length = 24, .duration = seed == 1 ? 6.0 : 1.0}.add_to(std::span(&value, 1), date, y,
                                                                                        x);
  return value;
}

float cloudy_sea(Index date, Index y, Index x) {
  return noise_at(2, date, y, x) > 0 ? kMissing : noise_at(1, date, y, x);
}

std::shared_ptr<const Domain> small_domain(Index dates = kDates) {
  return domain_of(world(), grid_of(kGrid.y1, kGrid.x1), daily(dates), is_water);
}

/// On every rank, with NaN for no value.
Field<float> whole(const Observations& observations) {
  std::vector<std::array<double, 2>> cells;
  for (Index date = 0; date < observations.dates(); ++date) {
    for (const auto [pixel, value] : observations.scene(date))
      cells.push_back({static_cast<double>(observations.domain().cell_key(date, pixel)), value});
  }
  Field<float> field(kGrid, observations.dates(), kMissing);
  for (const auto [key, value] : world().all_gather(cells))
    field.values()[static_cast<Index>(key)] = static_cast<float>(value);
  return field;
}

std::vector<float> estimates_of(const jobs::Method& method, const ValidationSplit& split) {
  Settings settings(method.settings);
  for (const auto& [name, value] : {std::pair{"trees", "4"}, std::pair{"rows", "1500"}}) {
    if (std::ranges::contains(settings.all(), name, &Setting::name)) settings.set(name, value);
  }
  if (std::ranges::contains(settings.all(), "epochs", &Setting::name)) {
    settings.set("epochs", "1");
    settings.set("rounds", "2");
  }
  std::vector<float> numbers;
  fit_candidate(*method.make(settings), split.training, 0.9, Random(1))
      .predict_slabs(split.visible, Targets::make_cells(split.hidden), [&](Slab dates, const EstimateAt& at) {
        for (Index layer = 0; layer < std::ssize(dates); ++layer) {
          for (const Observation& cell : split.hidden.scene(dates[layer])) {
            const auto [value, lower, upper] = at(layer, cell.pixel);
            numbers.insert(numbers.end(), {value, lower, upper});
          }
        }
      });
  return numbers;
}

TEST(Validation, ChangingTheHiddenValuesChangesNoEstimateOrBoundOfAnyMethod) {
  if (world().size() > 1) GTEST_SKIP() << "it fits every method four times, so it runs on one rank only";
  const auto domain = small_domain();
  // The second sensor sees the same cells, so it would give the hidden values away too.
  const auto split_of = [&](const ValueRule& rule, const SplitDesign& design) {
    const Observations target = observations_of(domain, rule);
    return split_for_validation(target.with({target}, {}), design, Random(5));
  };
  for (const SplitDesign& design : {SplitDesign{}, SplitDesign{MaskShape::pixels, 0.5, Range{16, 24}}}) {
    const ValidationSplit split = split_of(cloudy_sea, design);
    const Field<float> hidden = whole(split.hidden);
    const ValidationSplit changed = split_of(
        [&](Index date, Index y, Index x) { return std::isnan(hidden(date, y, x)) ? cloudy_sea(date, y, x) : 50.0F; },
        design);
    ASSERT_EQ(changed.hidden.mean(), 50);
    for (const jobs::Method& method : jobs::methods()) {
      if (std::ranges::contains(method.settings, "epochs", &Setting::name) && !has_networks()) continue;
      EXPECT_EQ(estimates_of(method, split), estimates_of(method, changed)) << method.name;
    }
  }
}

TEST(Validation, EachDesignHidesWhatItSays) {
  const Observations all = observations_of(small_domain(), cloudy_sea);
  const ValidationSplit pixels = split_for_validation(all, {MaskShape::pixels, 0.8}, Random(1));
  EXPECT_NEAR(static_cast<double>(pixels.hidden.count()) / static_cast<double>(all.count()), 0.8, 0.02);
  const ValidationSplit dates = split_for_validation(all, {MaskShape::dates, 0.25}, Random(1));
  EXPECT_EQ(Targets::make_cells(dates.hidden).dates().size(), 6);
  const ValidationSplit period = split_for_validation(all, {.period = Range{10, 18}}, Random(1));
  for (Index date = 0; date < kDates; ++date) {
    const bool tested = date >= 10 && date < 18;
    EXPECT_EQ(dates.hidden.count(date) * dates.visible.count(date), 0);
    EXPECT_EQ(period.training.count(date), tested ? 0 : all.count(date));
    EXPECT_EQ(period.visible.count(date) + period.hidden.count(date), all.count(date));
    EXPECT_TRUE(tested || period.hidden.count(date) == 0);
  }
}

/// Misses each hidden value by what `error` gives.
FittedCandidate off_by(const Field<float>& truth,
                       const std::function<float(const Observations&, Index date, Index x)>& error) {
  return {[&truth, error](const Observations& visible, const Targets& targets, const auto& consume) {
    const Box tile = visible.domain().tile;
    for (const Slab slab : cut_into_slabs(targets.dates(), 3)) {
      consume(slab, [&](Index layer, Index pixel) {
        const float value =
            truth(slab[layer], tile.get_y(pixel), tile.get_x(pixel)) + error(visible, slab[layer], tile.get_x(pixel));
        return Estimate{value, value - 1, value + 1};
      });
    }
  }};
}

std::string distance_name(const Field<float>& visible, Index date, Index y, Index x) {
  Index least = 1000;
  for (Index pixel = 0; pixel < kGrid.area(); ++pixel) {
    if (!std::isnan(visible.layer(date)[pixel]))
      least = std::min(least, std::max(std::abs(kGrid.get_y(pixel) - y), std::abs(kGrid.get_x(pixel) - x)));
  }
  if (least == 1000) return "none that date";
  return least == 1 ? "1" : (least <= 4 ? "2 to 4" : (least <= 16 ? "5 to 16" : "over 16"));
}

TEST(Validation, GroupsByDistanceMatchASearchOfEveryPixel) {
  const auto domain = small_domain(2);
  const auto seen = [](Index date, Index y, Index x) { return date == 0 && x < 12 && (x + y) % 7 == 0; };
  const Observations visible =
      observations_of(domain, [&](Index date, Index y, Index x) { return seen(date, y, x) ? 0 : kMissing; });
  const Observations hidden = observations_of(domain, [&](Index date, Index y, Index x) {
    return seen(date, y, x) || (x + y) % 3 != 0 ? kMissing : static_cast<float>(y);
  });
  const TestSet test_set({visible, visible, hidden}, [](std::span<float> values) {
    std::ranges::for_each(values, [](float& value) { value *= 2; });
  });
  const Field<float> truth = whole(hidden);
  const MethodResult result =
      evaluate_candidate(
          test_set,
          [&](const Observations&) {
            return off_by(truth, [](const auto&, Index, Index x) { return static_cast<float>(x); });
          },
          Random(1))
          .result;

  const Field<float> image = whole(visible);
  std::map<std::string, std::vector<double>> errors;
  for (Index cell = 0; cell < 2 * kGrid.area(); ++cell) {
    const Index pixel = cell % kGrid.area();
    if (!std::isnan(truth.values()[cell]))
      errors[distance_name(image, cell / kGrid.area(), kGrid.get_y(pixel), kGrid.get_x(pixel))].push_back(
          static_cast<double>(kGrid.get_x(pixel)));
  }
  ASSERT_EQ(errors.size(), 5);
  Index index = 0;
  for (const Group& group : test_set.groups()) {
    const Score& physical = result.score(Space::physical, index);
    const Score& score = result.score(Space::transformed, index++);
    EXPECT_TRUE(group.by != "value" || std::abs(score.cells - (hidden.count() / 4)) < 30) << group.name;
    if (group.by != "distance") continue;
    const std::vector<double>& expected = errors[group.name];
    EXPECT_EQ(score.cells, expected.size()) << group.name;
    EXPECT_DOUBLE_EQ(score.value.bias,
                     std::reduce(expected.begin(), expected.end()) / static_cast<double>(expected.size()));
    EXPECT_DOUBLE_EQ(physical.value.bias, 2 * score.value.bias);
  }
}

TEST(Validation, FindsTheStepAndTheGainWhereASensorStarts) {
  const auto domain = small_domain(60);
  const Observations target = observations_of(domain, cloudy_sea);
  const Observations late = observations_of(domain, [](Index date, Index, Index) { return date >= 30 ? 1 : kMissing; });
  const TestSet test_set(split_for_validation(target.with({late}, {}), {MaskShape::pixels, 0.5}, Random(1)),
                         [](std::span<float>) {});
  const Field<float> truth = whole(target);
  const auto error = [](const Observations& visible, Index date, Index) {
    return !visible.sensors().empty() && date >= 30 ? 0.25F : 1.0F;
  };
  const MethodResult result =
      evaluate_candidate(test_set, [&](const Observations&) { return off_by(truth, error); }, Random(1)).result;
  EXPECT_NEAR(result.rmse_alone, 1, 1e-6);
  EXPECT_NEAR(result.gain(), 1 - std::sqrt((1 + 0.0625) / 2), 0.05);
  ASSERT_EQ(result.steps.size(), 1);
  EXPECT_TRUE(result.steps[0].starts);
  EXPECT_EQ(result.steps[0].date, 30);
  EXPECT_NEAR(result.steps[0].size, -0.75, 1e-6);
}

}  // namespace
}  // namespace halocline::test
