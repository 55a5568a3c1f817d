#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/plot/canvas.h"
#include "report/plot/charts.h"
#include "report/plot/colours.h"

namespace halocline::report {
namespace {

constexpr double kSeriesChartWidth = 560;
constexpr double kPlotHeight = 240;
constexpr Index kMaxPoints = 1500;

std::vector<double> averaged(const std::vector<double>& values, Index run) {
  std::vector<double> means;
  for (Index first = 0; first < std::ssize(values); first += run) {
    double sum = 0;
    double count = 0;
    for (const double value : std::span(values).subspan(first, std::min(run, std::ssize(values) - first))) {
      if (!std::isfinite(value)) continue;
      sum += value;
      ++count;
    }
    means.push_back(sum / count);
  }
  return means;
}

Series shortened(Series series) {
  const Index run = std::max<Index>(1, ceil_div(std::ssize(series.x), kMaxPoints));
  for (std::vector<double>* values : {&series.x, &series.y, &series.lower, &series.upper})
    *values = averaged(*values, run);
  return series;
}

std::string pen(const Series& series, std::string_view colour) {
  return std::format(R"(fill="none" stroke="{}" stroke-linecap="round" stroke-linejoin="round" {})", colour,
                     series.stroke == Stroke::dashed ? R"(stroke-dasharray="5 5")" : "");
}

/// Returns the height that it takes.
double draw_legend(Canvas& canvas, std::span<const Series> all, double left) {
  double x = left;
  double y = 0;
  for (const auto& [number, series] : std::views::enumerate(all)) {
    if (series.name.empty()) continue;
    const double width = 38 + (kLetterWidth * static_cast<double>(series.name.size()));
    if (y == 0 || x + width > kSeriesChartWidth) {
      x = left;
      y += 17;
    }
    const bool dots = series.stroke == Stroke::dots;
    canvas.path(std::format("M{} {}h{}", dots ? x + 10 : x, y - 4, dots ? 0 : 18),
                pen(series, series_colour(number)) + (dots ? R"( stroke-width="6")" : R"( stroke-width="2")"));
    canvas.text(x + 23, y, series.name, "start");
    x += width;
  }
  return y;
}

struct Plot {
  Rectangle area;
  Scale x;
  Scale y;

  [[nodiscard]] std::string point(double across, double up) const {
    return std::format("{:.1f} {:.1f}", area.x(x.fraction(across)), area.y(y.fraction(up)));
  }
};

void draw_band(Canvas& canvas, const Plot& plot, const Series& series, std::string_view colour) {
  const auto known = [&](std::size_t i) {
    return plot.y.axis().can_show(series.lower[i]) && plot.y.axis().can_show(series.upper[i]);
  };
  std::string steps;
  for (std::size_t i = 1; i < series.lower.size(); ++i) {
    if (!known(i - 1) || !known(i)) continue;
    steps += std::format("M{}L{}L{}L{}Z", plot.point(series.x[i - 1], series.lower[i - 1]),
                         plot.point(series.x[i], series.lower[i]), plot.point(series.x[i], series.upper[i]),
                         plot.point(series.x[i - 1], series.upper[i - 1]));
  }
  canvas.path(steps, std::format(R"(fill="{}" fill-opacity="0.16")", colour));
}

void draw_line(Canvas& canvas, const Plot& plot, const Series& series, std::string_view colour) {
  const auto known = [&](std::size_t i) { return i < series.y.size() && plot.y.axis().can_show(series.y[i]); };
  const bool few = series.x.size() <= 40;
  std::string line;
  std::string dots;
  for (std::size_t i = 0; i < series.x.size(); ++i) {
    if (!known(i)) continue;
    const std::string point = plot.point(series.x[i], series.y[i]);
    const bool joined = i > 0 && known(i - 1);
    if (series.stroke != Stroke::dots) line += (joined ? "L" : "M") + point;
    if (series.stroke == Stroke::dots || few || (!joined && !known(i + 1))) dots += "M" + point + "h0";
  }
  canvas.path(line, pen(series, colour) + (few ? R"( stroke-width="2")" : R"( stroke-width="1.3")"));
  canvas.path(dots, pen({}, colour) + (few ? R"( stroke-width="6")" : R"( stroke-width="3.5")"));
}

}  // namespace

Svg draw_series(const SeriesChart& chart) {
  std::vector<Series> all;
  std::vector<double> across;
  std::vector<double> up = {chart.reference};
  for (const Series& given : chart.series) {
    const Series& series = all.emplace_back(shortened(given));
    across.insert(across.end(), series.x.begin(), series.x.end());
    for (const auto* values : {&series.y, &series.lower, &series.upper})
      up.insert(up.end(), values->begin(), values->end());
  }
  if (!chart.categories.empty()) across = {-0.3, static_cast<double>(chart.categories.size()) - 0.7};
  const Scale x(chart.x, across);
  const Scale y(chart.y, up);
  const std::vector<Tick> y_ticks = y.ticks(7);
  std::vector<Tick> x_ticks = chart.categories.empty() ? x.ticks(7) : std::vector<Tick>();
  for (const std::string& name : chart.categories)
    x_ticks.push_back({x.fraction(static_cast<double>(x_ticks.size())), name});

  Canvas canvas;
  const double left = left_axis_width(y_ticks);
  const Plot plot{{left, draw_legend(canvas, all, left) + 12, kSeriesChartWidth - left - 30, kPlotHeight}, x, y};
  canvas.grid(plot.area, {}, y_ticks);
  for (Index i = 0; i < std::ssize(all); ++i) draw_band(canvas, plot, all[i], series_colour(i));
  if (chart.y.can_show(chart.reference)) {
    const double level = plot.area.y(y.fraction(chart.reference));
    canvas.line(left, level, plot.area.right(), level, kInk, R"(stroke-dasharray="4 4")");
  }
  // The first series lies on top.
  for (Index i = std::ssize(all) - 1; i >= 0; --i) draw_line(canvas, plot, all[i], series_colour(i));
  canvas.bottom_axis(plot.area, x_ticks, chart.x.label);
  canvas.left_axis(plot.area, y_ticks, chart.y.label);
  return canvas.finish(kSeriesChartWidth, plot.area.bottom() + kBottomAxisHeight);
}

}  // namespace halocline::report
