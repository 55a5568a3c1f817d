#include "fill/baselines/idw.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/world.h"

namespace halocline::test {
namespace {

/// Date 0 is clear in one corner only, date 1 here and there, and date 2 nowhere.
float make_idw_value(Index date, Index y, Index x) {
  const Random random = Random(date).branch(y).branch(x);
  const bool clear = date == 0 ? y < 6 && x < 5 : date == 1 && random.uniform(0) < 0.05;
  return clear ? static_cast<float>(random.uniform(1)) : kMissing;
}

double by_haversine(const Grid& grid, const ValueRule& value, Index date, Index y, Index x) {
  constexpr double kRadian = std::numbers::pi / 180;
  std::vector<std::pair<double, double>> sites;
  for (Index pixel = 0; pixel < grid.box().area(); ++pixel) {
    const Index row = grid.box().get_y(pixel);
    const Index column = grid.box().get_x(pixel);
    if (std::isnan(value(date, row, column))) continue;
    const double across = std::cos(grid.y[y] * kRadian) * std::cos(grid.y[row] * kRadian) *
                          std::pow(std::sin((grid.x[x] - grid.x[column]) * kRadian / 2), 2);
    sites.emplace_back(
        2 * std::asin(std::sqrt(std::pow(std::sin((grid.y[y] - grid.y[row]) * kRadian / 2), 2) + across)),
        value(date, row, column));
  }
  std::ranges::sort(sites);
  if (sites.front().first == 0) return sites.front().second;
  double total = 0;
  double weights = 0;
  for (const auto& [distance, site_value] : std::span(sites).first(8)) {
    total += site_value / (distance * distance);
    weights += 1 / (distance * distance);
  }
  return total / weights;
}

float mean_over_dates(Index /*date*/, Index y, Index x) {
  const float first = make_idw_value(0, y, x);
  const float second = make_idw_value(1, y, x);
  return std::isnan(first + second) ? std::fmax(first, second) : (first + second) / 2;
}

TEST(Idw, WeightsTheEightNearestByGreatCircleOnAnyTile) {
  for (const bool global : {false, true}) {
    Grid grid = grid_of(26, 40, global);
    // Uneven columns leave no ties for the eighth place.
    for (Index x = 0; x < 40; ++x) grid.x[x] += 0.03 * Random(9).uniform(x);
    for (Index y = 0; y < 26; ++y) grid.y[y] += 0.03 * Random(8).uniform(y);
    const Observations observations =
        observations_of(domain_of(world(), grid, daily(3), [](Index, Index) { return true; }), make_idw_value);
    const Box tile = observations.domain().tile;
    Index checked = 0;
    idw(Settings(idw_settings()))
        ->fit(observations, Random(1))
        ->predict_slabs(observations, Targets::gaps({0, 3}), [&](Slab slab, const Field<float>& estimates) {
          for (Index cell = 0; cell < std::ssize(estimates.values()); ++cell) {
            const Index date = slab[cell / tile.area()];
            const Index y = tile.get_y(cell % tile.area());
            const Index x = tile.get_x(cell % tile.area());
            if (!std::isnan(make_idw_value(date, y, x))) continue;
            EXPECT_NEAR(estimates.values()[cell],
                        by_haversine(grid, date == 2 ? mean_over_dates : make_idw_value, date, y, x), 1e-6);
            ++checked;
          }
        });
    EXPECT_EQ(world().sum(checked), (3 * grid.box().area()) - observations.count());
  }
}

}  // namespace
}  // namespace halocline::test
