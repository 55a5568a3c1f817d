#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "report/plot/markup.h"
#include "report/plot/scale.h"

/// Each chart has a bounded size, however many values it is given.
namespace halocline::report {

enum class Stroke : std::uint8_t { solid, dashed, dots };

/// NaN breaks a line.
struct Series {
  /// For the legend. It may be empty.
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
  Stroke stroke = Stroke::solid;
  /// A band around the line, if they are not empty.
  std::vector<double> lower;
  std::vector<double> upper;
};

struct SeriesChart {
  Axis x;
  Axis y;
  std::vector<Series> series;
  /// Names for x = 0, 1, 2 and so on, in place of numbers.
  std::vector<std::string> categories;
  /// A level to mark.
  double reference = kNone;
};

struct Bar {
  std::string name;
  double value = 0;
  /// The ends of a whisker.
  double low = kNone;
  double high = kNone;
};

/// Long series are averaged over runs of points.
Svg draw_series(const SeriesChart& chart);

/// Two measures of one quantity, on one scale, with the line where they agree. Of many pairs it draws an even sample.
Svg draw_scatter(const Axis& x_axis, const std::string& y_label, std::span<const double> x, std::span<const double> y);

Svg draw_histogram(const Axis& axis, const std::vector<double>& values);

/// From top to bottom, the first 40. `reference` is a value to mark.
Svg draw_bars(const std::string& label, std::span<const Bar> bars, double reference = kNone);

/// How a model's estimates vary, beside the observations.
struct TaylorPoint {
  std::string name;
  /// Their deviation over that of the observations.
  double deviation;
  double correlation;
};
/// A point's distance from the observations' mark is its error without the bias. A negative correlation lies at zero.
Svg draw_taylor(std::span<const TaylorPoint> points);

struct Sample {
  std::string name;
  std::vector<double> values;
};
/// From top to bottom, each with its quartiles, and all on one scale that leaves out the outliers.
Svg draw_violins(const std::string& label, std::span<const Sample> samples);

}  // namespace halocline::report
