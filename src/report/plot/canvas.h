#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/plot/markup.h"
#include "report/plot/scale.h"

namespace halocline::report {

/// In the drawing's own units, with y downward.
struct Rectangle {
  double left;
  double top;
  double width;
  double height;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }
  /// Where a fraction of an axis lies. What is beyond an end lies on it.
  [[nodiscard]] double x(double fraction) const;
  [[nodiscard]] double y(double fraction) const;
  [[nodiscard]] std::string attributes() const;
};

constexpr std::string_view kInk = "#22303c";
constexpr std::string_view kFaintInk = "#e4e8ec";
/// About the width of a letter, to make room for text.
constexpr double kLetterWidth = 6.8;

/// Builds a drawing. It escapes all text; colours and attributes are the program's own.
class Canvas {
 public:
  void rectangle(const Rectangle& area, std::string_view colour);
  void outline(const Rectangle& area);
  void line(double x0, double y0, double x1, double y1, std::string_view colour, std::string_view attributes = "");
  /// `steps` is SVG path data.
  void path(std::string_view steps, std::string_view attributes);
  void image(const Rectangle& area, std::string_view uri, std::string_view attributes = "");
  /// `anchor` is `start`, `middle` or `end`.
  void text(double x, double y, std::string_view words, std::string_view anchor, std::string_view attributes = "");

  void grid(const Rectangle& area, std::span<const Tick> across, std::span<const Tick> up);
  void bottom_axis(const Rectangle& area, std::span<const Tick> ticks, std::string_view label);
  void left_axis(const Rectangle& area, std::span<const Tick> ticks, std::string_view label);

  [[nodiscard]] Svg finish(double width, double height) const;

 private:
  std::string body_;
};

/// The room that a left axis with these ticks and a label takes.
double left_axis_width(std::span<const Tick> ticks);
constexpr double kBottomAxisHeight = 46;

}  // namespace halocline::report
