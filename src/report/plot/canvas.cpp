#include "report/plot/canvas.h"

#include <algorithm>
#include <format>

namespace halocline::report {

double Rectangle::x(double fraction) const { return left + (width * std::clamp(fraction, 0.0, 1.0)); }
double Rectangle::y(double fraction) const { return bottom() - (height * std::clamp(fraction, 0.0, 1.0)); }

std::string Rectangle::attributes() const {
  return std::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}")", left, top, width, height);
}

void Canvas::rectangle(const Rectangle& area, std::string_view colour) {
  body_ += std::format(R"(<rect {} fill="{}"/>)", area.attributes(), colour);
}

void Canvas::outline(const Rectangle& area) {
  body_ += std::format(R"(<rect {} fill="none" stroke="{}"/>)", area.attributes(), kInk);
}

void Canvas::line(double x0, double y0, double x1, double y1, std::string_view colour, std::string_view attributes) {
  path(std::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", x0, y0, x1, y1),
       std::format(R"(stroke="{}" {})", colour, attributes));
}

void Canvas::path(std::string_view steps, std::string_view attributes) {
  if (!steps.empty()) body_ += std::format(R"(<path d="{}" {}/>)", steps, attributes);
}

void Canvas::image(const Rectangle& area, std::string_view uri, std::string_view attributes) {
  // Drawing programs know only the older xlink form.
  body_ += std::format(R"(<image {} preserveAspectRatio="none" image-rendering="pixelated" xlink:href="{}" {}/>)",
                       area.attributes(), uri, attributes);
}

void Canvas::text(double x, double y, std::string_view words, std::string_view anchor, std::string_view attributes) {
  body_ += std::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor, attributes,
                       escaped(words));
}

void Canvas::grid(const Rectangle& area, std::span<const Tick> across, std::span<const Tick> up) {
  for (const Tick& tick : across)
    line(area.x(tick.fraction), area.top, area.x(tick.fraction), area.bottom(), kFaintInk);
  for (const Tick& tick : up) line(area.left, area.y(tick.fraction), area.right(), area.y(tick.fraction), kFaintInk);
}

void Canvas::bottom_axis(const Rectangle& area, std::span<const Tick> ticks, std::string_view label) {
  line(area.left, area.bottom(), area.right(), area.bottom(), kInk);
  for (const auto& [fraction, words] : ticks) {
    line(area.x(fraction), area.bottom(), area.x(fraction), area.bottom() + 4, kInk);
    text(area.x(fraction), area.bottom() + 17, words, "middle");
  }
  text(area.x(0.5), area.bottom() + 36, label, "middle");
}

void Canvas::left_axis(const Rectangle& area, std::span<const Tick> ticks, std::string_view label) {
  line(area.left, area.top, area.left, area.bottom(), kInk);
  for (const auto& [fraction, words] : ticks) {
    line(area.left - 4, area.y(fraction), area.left, area.y(fraction), kInk);
    text(area.left - 7, area.y(fraction) + 4, words, "end");
  }
  text(-area.y(0.5), area.left - left_axis_width(ticks) + 15, label, "middle", R"svg(transform="rotate(-90)")svg");
}

Svg Canvas::finish(double width, double height) const {
  return {std::format(R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" )"
                      R"(viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" height="{1:.0f}" fill="{2}" font-size="12" )"
                      R"(font-family="Helvetica, Arial, sans-serif"><rect width="100%" height="100%" fill="#fff"/>)"
                      "{3}</svg>",
                      width, height, kInk, body_)};
}

double left_axis_width(std::span<const Tick> ticks) {
  std::size_t letters = 0;
  for (const Tick& tick : ticks) letters = std::max(letters, tick.text.size());
  return 32 + (kLetterWidth * static_cast<double>(letters));
}

}  // namespace halocline::report
