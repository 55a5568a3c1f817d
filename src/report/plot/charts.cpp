#include "report/plot/charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <string_view>

#include "report/plot/canvas.h"
#include "report/plot/colours.h"

namespace halocline::report {
namespace {

constexpr double kWidth = 560;
constexpr double kSquareSide = 300;
constexpr std::string_view kDashed = R"(stroke-dasharray="4 4")";

Svg finish_square(Canvas& canvas, const Rectangle& area, const Scale& x, std::span<const Tick> y_ticks,
                  const std::string& y_label) {
  canvas.bottom_axis(area, x.ticks(7), x.axis().label);
  canvas.left_axis(area, y_ticks, y_label);
  return canvas.finish(area.right() + 20, area.bottom() + kBottomAxisHeight);
}

}  // namespace

Svg draw_scatter(const Axis& x_axis, const std::string& y_label, std::span<const double> x, std::span<const double> y) {
  constexpr Index kMaxDots = 4000;
  std::vector<double> pairs;
  for (Index i = 0; i < std::ssize(x); i += ceil_div(std::ssize(x), kMaxDots)) {
    if (x_axis.can_show(x[i]) && x_axis.can_show(y[i])) pairs.insert(pairs.end(), {x[i], y[i]});
  }
  const Scale scale(x_axis, pairs);
  const std::vector<Tick> ticks = scale.ticks(7);
  const Rectangle area{left_axis_width(ticks), 12, kSquareSide, kSquareSide};
  Canvas canvas;
  canvas.grid(area, ticks, ticks);
  // Dots of one path do not darken each other, so they are dealt out to several.
  std::array<std::string, 16> layers;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    layers.at(i / 2 % layers.size()) +=
        std::format("M{:.1f} {:.1f}h0", area.x(scale.fraction(pairs[i])), area.y(scale.fraction(pairs[i + 1])));
  }
  const std::string pen = std::format(R"(stroke="{}" stroke-linecap="round" stroke-width="3.5" stroke-opacity="{}")",
                                      series_colour(0), pairs.size() > 1000 ? 0.22 : 0.6);
  for (const std::string& layer : layers) canvas.path(layer, pen);
  canvas.line(area.left, area.bottom(), area.right(), area.top, kInk, kDashed);
  return finish_square(canvas, area, scale, ticks, y_label);
}

Svg draw_histogram(const Axis& axis, const std::vector<double>& values) {
  const Scale x(without_outliers(axis, values, 0.002), {});
  const double bins = std::clamp(std::round(std::sqrt(static_cast<double>(values.size()))), 5.0, 50.0);
  std::vector<double> shares(static_cast<std::size_t>(bins));
  for (const double value : values) {
    if (!axis.can_show(value) || std::abs(x.fraction(value) - 0.5) > 0.5) continue;
    shares[static_cast<std::size_t>(std::min(bins - 1, x.fraction(value) * bins))] +=
        100 / static_cast<double>(values.size());
  }
  const Scale y({.lowest = 0}, shares);
  const std::vector<Tick> ticks = y.ticks(7);
  const Rectangle area{left_axis_width(ticks), 12, kSquareSide, kSquareSide};
  Canvas canvas;
  canvas.grid(area, {}, ticks);
  for (const auto& [bin, share] : std::views::enumerate(shares)) {
    const double top = area.y(y.fraction(share));
    canvas.rectangle({area.x(static_cast<double>(bin) / bins), top, (area.width / bins) - 0.7, area.bottom() - top},
                     series_colour(0));
  }
  if (x.value_at(0) < 0 && x.value_at(1) > 0)
    canvas.line(area.x(x.fraction(0)), area.top, area.x(x.fraction(0)), area.bottom(), kInk, kDashed);
  return finish_square(canvas, area, x, ticks, "Share of values (%)");
}

Svg draw_bars(const std::string& label, std::span<const Bar> bars, double reference) {
  bars = bars.first(std::min<std::size_t>(bars.size(), 40));
  std::vector<double> values = {0, reference};
  double left = 20;
  for (const Bar& bar : bars) {
    values.insert(values.end(), {bar.value, bar.low, bar.high});
    left = std::clamp(16 + (kLetterWidth * static_cast<double>(bar.name.size())), left, kWidth / 2);
  }
  const bool negative = std::ranges::any_of(values, [](double value) { return value < 0; });
  const Scale x({.lowest = negative ? kNone : 0}, values);
  const double row = bars.size() > 8 ? 19 : 30;
  const Rectangle area{left, 10, kWidth - left - 60, row * static_cast<double>(bars.size())};
  const auto at = [&](double value) { return area.x(x.fraction(value)); };
  Canvas canvas;
  canvas.grid(area, x.ticks(7), {});
  double middle = area.top + (row / 2);
  for (const Bar& bar : bars) {
    canvas.text(left - 8, middle + 4, bar.name, "end");
    canvas.text(kWidth - 6, middle + 4, rounded(bar.value), "end");
    if (std::isfinite(bar.value)) {
      canvas.rectangle(
          {std::min(at(0), at(bar.value)), middle - (0.34 * row), std::abs(at(bar.value) - at(0)), 0.68 * row},
          "#5b9fcb");
    }
    if (std::isfinite(bar.low) && std::isfinite(bar.high)) {
      canvas.line(at(bar.low), middle, at(bar.high), middle, kInk);
      for (const double end : {bar.low, bar.high}) canvas.line(at(end), middle - 4, at(end), middle + 4, kInk);
    }
    middle += row;
  }
  if (std::isfinite(reference)) canvas.line(at(reference), area.top, at(reference), area.bottom(), kInk, kDashed);
  canvas.bottom_axis(area, x.ticks(7), label);
  return canvas.finish(kWidth, area.bottom() + kBottomAxisHeight);
}

}  // namespace halocline::report
