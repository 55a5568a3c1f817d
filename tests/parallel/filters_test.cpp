#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "decomposition/filters/smoother.h"
#include "fill/baselines/study_filler.h"
#include "fill/cloudboost/background.h"
#include "fill/cloudboost/other_dates.h"
#include "support/world.h"

namespace halocline::test {
namespace {

bool everywhere(Index /*y*/, Index /*x*/) { return true; }

float speckle(Index date, Index y, Index x) {
  const Random random = Random(date).branch(y).branch(x);
  return random.uniform(0) < 0.4 ? static_cast<float>(random.uniform(1)) : kMissing;
}

TEST(Smoother, IsAGaussianAcrossTilesAndRoundTheGlobe) {
  constexpr Index kRows = 75;
  constexpr Index kColumns = 128;
  const auto domain = domain_of(world(), grid_of(kRows, kColumns, true), daily(1), everywhere);
  const Box tile = domain->tile;
  const Box patch{32, 40, 0, 8};
  Field<float> field(tile);
  for (Index pixel = 0; pixel < tile.area(); ++pixel)
    field.values()[pixel] = patch.contains(tile.get_y(pixel), tile.get_x(pixel)) ? 1 : 0;
  for (const Gaussian gaussian : {Gaussian{1, 1}, {2, 2}, {4, 2}, {8, 4}, {16, 8}}) {
    const auto bell = [&](Index first, Index position, Index period) {
      double sum = 0;
      for (Index source = first; source < first + 8; ++source) {
        const double apart =
            std::remainder(static_cast<double>(position - source), static_cast<double>(period)) / gaussian.sigma;
        sum += std::exp(-apart * apart / 2) / (gaussian.sigma * std::sqrt(2 * std::numbers::pi));
      }
      return sum;
    };
    Smoother smoother(*domain, gaussian);
    smoother.apply(field);
    const double peak = bell(32, 36, 1000) * bell(0, 4, kColumns);
    double worst = 0;
    for (Index pixel = 0; pixel < tile.area(); ++pixel) {
      const Index y = tile.get_y(pixel);
      const Index x = tile.get_x(pixel);
      float scratch = 0;
      worst =
          std::max(worst, std::abs(*smoother.row(0, y, x, 1, &scratch) - (bell(32, y, 1000) * bell(0, x, kColumns))));
    }
    EXPECT_LT(worst, (gaussian.step == 1 ? 0.001 : 0.08) * peak) << "sigma " << gaussian.sigma;
  }
}

TEST(OtherDates, AreTheDecayedSumsOfAllOtherDatesAtAnySpacing) {
  const TimeAxis time{.days = {0, 0.1, 1, 2, 3, 4, 9, 10, 11, 30}};
  const Observations observations = observations_of(domain_of(world(), grid_of(12, 21), time, everywhere), speckle);
  const Box tile = observations.domain().tile;
  OtherDates other_dates(observations);
  Field<float> sums(tile, OtherDates::kSumLayers);
  Field<float> nearest(tile, OtherDates::kNearestLayers);
  for (const Index date : {0, 1, 4, 9}) {
    other_dates.evaluate(date, 0, sums, nearest);
    for (Index cell = 0; cell < tile.area() * OtherDates::kScales; ++cell) {
      const Index pixel = cell % tile.area();
      const Index scale = cell / tile.area();
      double total = 0;
      double weight = 0;
      for (Index other = 0; other < time.size(); ++other) {
        const float value = speckle(other, tile.get_y(pixel), tile.get_x(pixel));
        if (other == date || std::isnan(value)) continue;
        const double decay =
            std::exp(-std::abs(time.days[other] - time.days[date]) / std::array{16.0, 2.0, 0.25}.at(scale));
        total += decay * value;
        weight += decay;
      }
      EXPECT_NEAR(sums.layer(2 * scale)[pixel], total, 2e-3 * (weight + 1e-6));
      EXPECT_NEAR(sums.layer((2 * scale) + 1)[pixel], weight, 2e-3 * (weight + 1e-6));
    }
  }
}

TEST(Background, RecoversEachPixelsSeasonInALongRecord) {
  TimeAxis time;
  for (Index week = 0; week < 400; ++week) time.days.push_back(static_cast<double>(7 * week));
  const auto climate = [&](Index date, Index y, Index x) {
    return static_cast<float>(15 + (0.1 * static_cast<double>(y)) +
                              ((2 + (0.1 * static_cast<double>(x))) * std::sin(time.season(date))));
  };
  const Observations observations =
      observations_of(domain_of(world(), grid_of(20, 20), time, everywhere),
                      [&](Index date, Index y, Index x) { return climate(date, y, x) + (0 * speckle(date, y, x)); });
  const Background background(observations);
  const Box tile = observations.domain().tile;
  for (Index pixel = 0; pixel < tile.area(); ++pixel) {
    for (const Index date : {3, 60, 141})
      EXPECT_NEAR(background.at(date, pixel), climate(date, tile.get_y(pixel), tile.get_x(pixel)), 0.2);
  }
}

TEST(StudyFeatures, DescribeTheNeighboursAndLagsButNeverTheCellItself) {
  const Observations observations = observations_of(domain_of(world(), grid_of(20, 27), daily(4), everywhere), speckle);
  const Box tile = observations.domain().tile;
  const auto extractor = study_features(observations).start(observations);
  extractor->prepare(std::array{Index{2}});
  for (Index pixel = 0; pixel < tile.area(); ++pixel) {
    const Index y = tile.get_y(pixel);
    const Index x = tile.get_x(pixel);
    Table row(study_features(observations).columns(), 1);
    const std::array<std::uint8_t, 1> expected_value = {1};
    ColumnWriter columns(row, expected_value, 1);
    extractor->gather({0, 2, y, x, 1}, columns);
    const Box window = Box{y, y + 1, x, x + 1}.grown(1).intersect({0, 20, 0, 27});
    float count = 0;
    float sum = 0;
    float squares = 0;
    for (Index i = 0; i < window.area(); ++i) {
      const float value = speckle(2, window.get_y(i), window.get_x(i));
      if (std::isnan(value) || i == window.pixel_at(y, x)) continue;
      count += 1;
      sum += value;
      squares += value * value;
    }
    const std::array expected = {sum / count, std::sqrt(std::abs((squares / count) - (sum * sum / count / count))),
                                 speckle(1, y, x), speckle(0, y, x), kMissing};
    for (Index k = 0; k < 5; ++k) {
      const float got = *row.data(PlaceAndSeason::kColumns + k);
      EXPECT_TRUE(std::isnan(expected.at(k)) ? std::isnan(got) : std::abs(got - expected.at(k)) < 1e-3)
          << "column " << k;
    }
  }
}

}  // namespace
}  // namespace halocline::test
