#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/plot/canvas.h"
#include "report/plot/charts.h"
#include "report/plot/colours.h"

namespace halocline::report {
namespace {

/// The Gaussian kernel's estimate at even places along a scale, with its peak at 1.
std::vector<double> compute_density(std::span<const double> values, const Scale& scale) {
  constexpr Index kPlaces = 120;
  constexpr double kBandwidth = 2;
  std::vector<double> counts(kPlaces + 1);
  for (const double value : values) {
    if (const double fraction = scale.fraction(value); fraction >= 0 && fraction <= 1)
      ++counts[std::lround(fraction * kPlaces)];
  }
  std::vector<double> density(counts.size());
  for (Index at = 0; at <= kPlaces; ++at) {
    for (Index other = 0; other <= kPlaces; ++other)
      density[at] += counts[other] * std::exp(-0.5 * std::pow(static_cast<double>(at - other) / kBandwidth, 2));
  }
  const double peak = std::ranges::max(density);
  for (double& height : density) height = peak > 0 ? height / peak : 0;
  return density;
}

}  // namespace

Svg draw_taylor(std::span<const TaylorPoint> points) {
  double furthest = 1.2;
  for (const TaylorPoint& point : points) furthest = std::clamp(std::fmax(furthest, 1.05 * point.deviation), 1.2, 2.0);
  const Scale scale({.lowest = 0, .highest = furthest}, {});
  const std::vector<Tick> ticks = scale.ticks(6);
  const Rectangle area{left_axis_width(ticks), 30, 300, 300};
  const auto place = [&](double deviation, double correlation) {
    const double radius = area.width * deviation / furthest;
    return std::pair{area.left + (radius * correlation),
                     area.bottom() - (radius * std::sqrt(1 - (correlation * correlation)))};
  };
  Canvas canvas;
  // Circles about a point of the bottom axis, as far as they lie inside the diagram.
  const auto arc = [&](double centre, double radius, std::string_view pen) {
    std::string steps;
    for (int degrees = 0; degrees <= 180; degrees += 2) {
      const double x = centre + (radius * std::cos(degrees * std::numbers::pi / 180));
      const double y = radius * std::sin(degrees * std::numbers::pi / 180);
      if (x < -1e-9 || std::hypot(x, y) > furthest + 1e-9) continue;
      steps += std::format("{}{:.1f} {:.1f}", steps.empty() ? 'M' : 'L', area.x(x / furthest), area.y(y / furthest));
    }
    canvas.path(steps, std::format(R"(fill="none" {})", pen));
  };
  for (const double correlation : {0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99}) {
    const auto [x, y] = place(furthest, correlation);
    canvas.line(area.left, area.bottom(), x, y, kFaintInk);
    canvas.text(x + (5 * correlation), y - 4 + (4 * correlation), std::format("{}", correlation), "start");
  }
  for (const double error : {0.25, 0.5, 0.75, 1.0}) arc(1, error, R"(stroke="#b8d4c4")");
  arc(0, 1, std::format(R"(stroke="{}" stroke-dasharray="4 4")", kInk));
  arc(0, furthest, std::format(R"(stroke="{}")", kInk));
  canvas.text(area.x(0.8), area.y(0.82), "Correlation", "start");
  const auto dot = [&](double x, double y, std::string_view colour) {
    canvas.path(std::format("M{:.1f} {:.1f}h0", x, y),
                std::format(R"(stroke="{}" stroke-linecap="round" stroke-width="14")", colour));
  };
  dot(area.x(1 / furthest), area.bottom(), kInk);
  for (Index number = std::ssize(points) - 1; number >= 0; --number) {
    const TaylorPoint& point = points[number];
    const auto mark = [&](double x, double y) {
      dot(x, y, series_colour(number));
      canvas.text(x, y + 3.5, std::to_string(number + 1), "middle", R"(fill="#fff" font-size="10")");
    };
    const double row = area.top + (18 * static_cast<double>(number));
    mark(area.right() + 60, row);
    canvas.text(area.right() + 73, row + 4, point.name, "start");
    if (!std::isfinite(point.deviation + point.correlation)) continue;
    std::apply(mark, place(std::min(point.deviation, furthest), std::clamp(point.correlation, 0.0, 1.0)));
  }
  canvas.bottom_axis(area, ticks, "Deviation over the observed one");
  canvas.left_axis(area, ticks, "");
  return canvas.finish(560, area.bottom() + kBottomAxisHeight);
}

Svg draw_violins(const std::string& label, std::span<const Sample> samples) {
  std::vector<double> all = {0};
  for (const Sample& sample : samples) all.insert(all.end(), sample.values.begin(), sample.values.end());
  const Scale x(without_outliers({label}, all, 0.01), {});
  const double row = samples.size() > 6 ? 30 : 56;
  const Rectangle area{110, 10, 425, row * static_cast<double>(samples.size())};
  const auto at = [&](double value) { return area.x(x.fraction(value)); };
  Canvas canvas;
  canvas.grid(area, x.ticks(7), {});
  for (const auto& [number, sample] : std::views::enumerate(samples)) {
    const double middle = area.top + (row * (static_cast<double>(number) + 0.5));
    canvas.text(area.left - 8, middle + 4, sample.name, "end");
    if (sample.values.empty()) continue;
    const std::vector<double> density = compute_density(sample.values, x);
    std::string upper;
    std::string lower;
    for (const auto& [place, height] : std::views::enumerate(density)) {
      const double across = area.x(static_cast<double>(place) / static_cast<double>(density.size() - 1));
      upper += std::format("{}{:.1f} {:.1f}", place == 0 ? 'M' : 'L', across, middle - (0.46 * row * height));
      lower.insert(0, std::format("L{:.1f} {:.1f}", across, middle + (0.46 * row * height)));
    }
    canvas.path(upper + lower + "Z", std::format(R"(fill="{}" fill-opacity="0.55")", series_colour(number)));
    std::vector<double> sorted = sample.values;
    std::ranges::sort(sorted);
    const auto quartile = [&](std::size_t which) { return at(sorted[which * (sorted.size() - 1) / 4]); };
    canvas.line(quartile(1), middle, quartile(3), middle, kInk, R"(stroke-width="4")");
    canvas.line(quartile(2), middle - 2, quartile(2), middle + 2, "#fff", R"(stroke-width="2")");
  }
  canvas.line(at(0), area.top, at(0), area.bottom(), kInk, R"(stroke-dasharray="4 4")");
  canvas.bottom_axis(area, x.ticks(7), label);
  return canvas.finish(560, area.bottom() + kBottomAxisHeight);
}

}  // namespace halocline::report
