#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time_axis.h"
#include "io/raster/raster.h"
#include "prepare/transform.h"
#include "report/pages/digest.h"
#include "report/pages/page.h"
#include "report/plot/charts.h"

/// The parts that every page about a cube has.
namespace halocline::report {

/// As in `log10 of mg m-3`.
std::string units_in(std::string_view transform, const std::string& units);

/// What a page is about.
struct Subject {
  Subject(const io::RasterHeader& header, TimeAxis dates, Transform space);

  std::string name;
  /// The variable's long name, or else its name.
  std::string title;
  std::string units;
  Transform transform;
  TimeAxis time;
  /// Its water is for the caller to count.
  MapGrid map;

  /// For values in physical units.
  [[nodiscard]] Axis value_axis() const;
  /// Those of an error in the space where methods work.
  [[nodiscard]] std::string working_units() const { return units_in(transform_name(transform), units); }
  [[nodiscard]] Axis date_axis() const;
  /// With the time of day, if any date has one that tells it from its neighbours.
  [[nodiscard]] std::vector<std::string> date_labels(std::span<const Index> dates) const;
  /// As in `181 dates from 2021-01-01 to 2021-06-30, on 192 x 168 pixels`.
  [[nodiscard]] std::string extent() const;
};

/// Runs of dates that make one point of a series.
struct Periods {
  static Periods each_date(const TimeAxis& time);
  static Periods months(const TimeAxis& time);

  /// The value of each period at its middle.
  [[nodiscard]] Series series(std::string name, const std::function<double(Range)>& get_value) const;

  std::vector<Range> dates;
  std::vector<double> middles;
};

/// Each frame's upper less its lower bound. Where there is no width, there is a gap.
Field<float> compute_widths(const Digest& lower, const Digest& upper);
MapLayer width_layer(const Subject& subject, const Field<float>& widths);

/// Opens on a frame where `first` has about half as many values as the water has room for.
Section maps_section(const Subject& subject, std::string text, const std::vector<MapLayer>& layers,
                     std::span<const Index> frame_dates);

/// The share of the water that has no observation. Given a `filled` cube, cells that it leaves empty, such as ice, do
/// not count as water.
double share_missing(const Subject& subject, const Digest& observed, const Digest* filled);
Section gaps_section(const Subject& subject, const Digest& observed, const Digest* filled);

}  // namespace halocline::report
