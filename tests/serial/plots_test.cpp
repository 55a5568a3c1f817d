#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "report/pages/page.h"
#include "report/plot/charts.h"
#include "report/plot/maps.h"

namespace halocline::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> tick_texts(const Axis& axis) {
  std::vector<std::string> texts;
  for (const Tick& tick : Scale(axis, {}).ticks(7)) texts.push_back(tick.text);
  return texts;
}

TEST(Plots, TicksFallOnRoundValuesAndDates) {
  EXPECT_THAT(tick_texts({"", Spacing::linear, -0.25, 0.31}), ElementsAre("-0.2", "-0.1", "0", "0.1", "0.2", "0.3"));
  EXPECT_THAT(tick_texts({"", Spacing::logarithmic, 0.05, 40}), ElementsAre("0.1", "0.3", "1", "3", "10", "30"));
  // 18628 is 1 January 2021, and 18360 is that day in a calendar of 360 days.
  EXPECT_THAT(tick_texts({"", Spacing::dates, 18620, 18720}), ElementsAre("2021-01", "2021-02", "2021-03", "2021-04"));
  EXPECT_THAT(tick_texts({"", Spacing::dates, 18350, 19800, Calendar::days_360}),
              ElementsAre("2021", "2022", "2023", "2024", "2025"));
  EXPECT_DOUBLE_EQ(Scale({"", Spacing::logarithmic, 0.1, 10}, {}).fraction(1), 0.5);
}

TEST(Plots, DataAddressesFollowRfc4648) {
  const std::vector<unsigned char> bytes = {'f', 'o', 'o', 'b', 'a', 0xff};
  EXPECT_EQ(data_uri("a/b", std::span(bytes).first(4)), "data:a/b;base64,Zm9vYg==");
  EXPECT_EQ(data_uri("a/b", std::span(bytes).first(5)), "data:a/b;base64,Zm9vYmE=");
  EXPECT_EQ(data_uri("a/b", bytes), "data:a/b;base64,Zm9vYmH/");
}

TEST(Plots, SequentialColoursGrowLighterThroughout) {
  for (const ColourMap map : {ColourMap::viridis, ColourMap::magma}) {
    double before = -1;
    for (int step = 0; step <= 30; ++step) {
      const auto [red, green, blue] = colour_at(map, step / 30.0);
      const double luminance =
          (0.2126 * std::pow(red, 2.2)) + (0.7152 * std::pow(green, 2.2)) + (0.0722 * std::pow(blue, 2.2));
      EXPECT_GT(luminance, std::exchange(before, luminance));
    }
  }
}

TEST(Plots, AnyValuesGiveADrawingWithFiniteCoordinates) {
  const std::vector<std::vector<double>> lists = {{},         {0},           {5, 5},           {kNone, kNone},
                                                  {-1, 0, 2}, {1e-30, 1e30}, {290, 290.00001}, {1, INFINITY}};
  for (const std::vector<double>& values : lists) {
    for (const Spacing spacing : {Spacing::linear, Spacing::logarithmic}) {
      const Axis axis{"value", spacing};
      Series series{.x = values, .y = values, .lower = values, .upper = values};
      std::ranges::iota(series.x, 0);
      const std::vector<Bar> bars = {{"a", values.empty() ? kNone : values.back()}};
      for (const Svg& drawing : {draw_series({{}, axis, {series}}), draw_scatter(axis, "", values, values),
                                 draw_histogram(axis, values), draw_bars("", bars)}) {
        EXPECT_THAT(drawing.markup, Not(HasSubstr("nan")));
        EXPECT_THAT(drawing.markup, Not(HasSubstr("inf")));
      }
    }
  }
}

TEST(Plots, APageOfNoiseThatCannotBeCompressedStaysUnder15Megabytes) {
  Grid grid{std::vector<double>(1200), std::vector<double>(1200)};
  for (std::vector<double>* axis : {&grid.y, &grid.x}) std::ranges::iota(*axis, 0);
  MapGrid map(grid, "x", "y");
  std::ranges::fill(map.water.values(), 9);
  Field<float> noise(map.blocks(), 37);
  std::uint32_t state = 1;
  for (float& value : noise.values()) value = static_cast<float>(state = (1664525 * state) + 1013904223);
  std::vector<std::string> labels(37);
  labels[21] = "shown";
  const MapSequence maps = draw_maps(map, std::vector(4, MapLayer{.values = &noise}), labels, 21);
  EXPECT_GE(maps.frames.size(), 8);
  EXPECT_EQ(maps.frames[maps.shown].label, "shown");

  const std::vector<double> values(noise.values().begin(), noise.values().begin() + 1000000);
  const std::string novel(std::size_t{1} << 16, '"');
  const Section section{.maps = maps,
                        .tables = {{.columns = {"a", "b"}, .rows = std::vector(300, std::vector(2, novel))}},
                        .figures = {{.drawing = draw_series({.series = {{.x = values, .y = values}}})},
                                    {.drawing = draw_scatter({}, novel, values, values)}}};
  EXPECT_LT(to_html({.title = novel, .sections = {section}}).size(), 15'000'000);
}

}  // namespace
}  // namespace halocline::report
