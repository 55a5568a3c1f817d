#include "report/plot/maps.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/parallel.h"
#include "report/plot/canvas.h"
#include "report/plot/picture.h"

namespace halocline::report {
namespace {

constexpr Index kMaxBlocksAcross = 400;
constexpr Index kSequenceBytes = 9'000'000;
constexpr double kMapWidth = 300;

/// The outer edges of the pixels along an axis.
Scale get_extent(const std::vector<double>& centres) {
  const double half =
      centres.size() > 1 ? (centres.back() - centres.front()) / 2 / (static_cast<double>(centres.size()) - 1) : 0.5;
  return Scale({.lowest = centres.front() - half, .highest = centres.back() + half}, {});
}

/// Pixels are drawn alike in size, so on an uneven axis, such as Mercator's, the ticks move to their pixels.
std::vector<Tick> ticks_along(const std::vector<double>& centres, int most) {
  const Scale extent = get_extent(centres);
  std::vector<Tick> ticks = extent.ticks(most);
  if (centres.size() == 1) return ticks;
  for (Tick& tick : ticks) {
    const double value = extent.value_at(tick.fraction);
    const auto above = std::upper_bound(centres.begin() + 1, centres.end() - 1, value);
    const double pixel = static_cast<double>(above - centres.begin()) - ((*above - value) / (*above - *(above - 1)));
    tick.fraction = (pixel + 0.5) / static_cast<double>(centres.size());
  }
  return ticks;
}

/// Height over width. Degrees of longitude shrink toward the poles.
double compute_aspect(const Grid& grid) {
  const Scale x = get_extent(grid.x);
  const Scale y = get_extent(grid.y);
  const double shrink = grid.geographic ? std::cos(y.value_at(0.5) * std::numbers::pi / 180) : 1;
  return std::clamp((y.value_at(1) - y.value_at(0)) / ((x.value_at(1) - x.value_at(0)) * shrink), 0.2, 3.0);
}

Scale colour_scale(const MapLayer& layer) { return {fitted_to(layer.axis, *layer.values), {}}; }

std::string make_image(const MapGrid& map, const MapLayer& layer, const Scale& scale, Index frame) {
  Field<std::uint8_t> shades(map.blocks());
  std::ranges::transform(layer.values->layer(frame), map.water.values(), shades.values().begin(),
                         [&](float value, Index water) {
                           if (water == 0) return kLandShade;
                           if (std::isnan(value)) return kGapShade;
                           return shade_at(scale.axis().can_show(value) ? scale.fraction(value) : (value > 0 ? 1 : 0));
                         });
  return picture_uri(shades, layer.colours);
}

Svg draw_panel(const MapGrid& map, ColourMap colours, const Scale& scale, const std::string& image,
               const std::string& label) {
  const double aspect = compute_aspect(map.grid);
  const double width = std::min(kMapWidth, 1.5 * kMapWidth / aspect);
  const std::vector<Tick> y_ticks = ticks_along(map.grid.y, aspect < 0.6 ? 5 : 7);
  const double left = left_axis_width(y_ticks);
  const Rectangle area{left + ((kMapWidth - width) / 2), label.empty() ? 10.0 : 24.0, width, width * aspect};
  Canvas canvas;
  if (!label.empty()) canvas.text(area.right(), 16, label, "end", R"(class="frame-label")");
  canvas.image(area, image, R"(class="frame-image")");
  canvas.outline(area);
  canvas.bottom_axis(area, ticks_along(map.grid.x, width < 250 ? 4 : 7), map.x_label);
  canvas.left_axis(area, y_ticks, map.y_label);

  Field<std::uint8_t> ramp({0, 1, 0, kColourSteps});
  for (int step = 0; step < kColourSteps; ++step) ramp(0, 0, step) = shade_at((step + 0.5) / kColourSteps);
  const Rectangle bar{left, area.bottom() + kBottomAxisHeight + 4, kMapWidth, 10};
  canvas.image(bar, picture_uri(ramp, colours));
  canvas.bottom_axis(bar, scale.ticks(7), scale.axis().label);
  return canvas.finish(bar.right() + 18, bar.bottom() + kBottomAxisHeight);
}

void thin_out(MapSequence& sequence) {
  const auto too_large = [&] {
    Index bytes = 0;
    for (const MapSequence::Frame& frame : sequence.frames) {
      for (const std::string& image : frame.images) bytes += std::ssize(image);
    }
    return bytes > kSequenceBytes && sequence.frames.size() > 1;
  };
  while (too_large()) {
    std::vector<MapSequence::Frame> kept;
    for (Index i = sequence.shown % 2; i < std::ssize(sequence.frames); i += 2)
      kept.push_back(std::move(sequence.frames[i]));
    sequence.frames = std::move(kept);
    sequence.shown /= 2;
  }
}

}  // namespace

MapGrid::MapGrid(Grid pixels, std::string x_name, std::string y_name)
    : grid(std::move(pixels)),
      x_label(std::move(x_name)),
      y_label(std::move(y_name)),
      step(ceil_div(std::max(grid.box().height(), grid.box().width()), kMaxBlocksAcross)),
      water(grid.box().coarsened(step)) {}

void MapGrid::count_water(const mpi::Communicator& world, const Field<std::uint8_t>& tile) {
  for (Index y = tile.box().y0; y < tile.box().y1; ++y) {
    for (Index x = tile.box().x0; x < tile.box().x1; ++x) water.values()[get_block(y, x)] += tile(0, y, x);
  }
  world.reduce(water.values(), mpi::Reduction::sum);
}

Axis fitted_to(const Axis& axis, const Field<float>& values) {
  constexpr Index kEnough = 50000;
  const Index known = std::ranges::count_if(values.values(), [](float value) { return !std::isnan(value); });
  std::vector<double> sample;
  Index skipped = 0;
  for (const float value : values.values()) {
    if (std::isnan(value) || skipped++ < known / kEnough) continue;
    sample.push_back(value);
    skipped = 0;
  }
  return without_outliers(axis, std::move(sample), 0.01);
}

Svg draw_map(const MapGrid& map, const MapLayer& layer) {
  const Scale scale = colour_scale(layer);
  return draw_panel(map, layer.colours, scale, make_image(map, layer, scale, 0), "");
}

MapSequence draw_maps(const MapGrid& map, const std::vector<MapLayer>& layers, const std::vector<std::string>& labels,
                      Index shown) {
  MapSequence sequence{.shown = shown};
  for (const std::string& label : labels) sequence.frames.push_back({label, {}});
  for (const MapLayer& layer : layers) {
    const Scale scale = colour_scale(layer);
    parallel_for(std::ssize(labels),
                 [&](Index frame) { sequence.frames[frame].images.push_back(make_image(map, layer, scale, frame)); });
    sequence.panels.push_back(
        {layer.title, draw_panel(map, layer.colours, scale, sequence.frames[shown].images.back(), labels[shown])});
  }
  thin_out(sequence);
  return sequence;
}

}  // namespace halocline::report
