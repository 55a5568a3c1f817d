#include "report/pages/cube_sections.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <functional>
#include <numeric>
#include <string_view>

#include "decomposition/grid/slabs.h"

namespace halocline::report {
namespace {

MapGrid make_map(const io::CubeLayout& layout) {
  Grid grid = layout.grid();
  if (grid.geographic) return {std::move(grid), "Longitude (°E)", "Latitude (°N)"};
  const auto label = [&](io::Role role) {
    const io::Axis& axis = layout.axis(role);
    return with_units(axis.name, axis.type ? axis.attributes.text("units") : "pixels");
  };
  return {std::move(grid), label(io::Role::x), label(io::Role::y)};
}

Index water_pixels(const MapGrid& map) { return std::reduce(map.water.values().begin(), map.water.values().end()); }

double percent_missing(Index observed, Index cells) {
  return 100 * (1 - (static_cast<double>(observed) / static_cast<double>(cells)));
}

}  // namespace

Subject::Subject(const io::RasterHeader& header, TimeAxis dates, Transform space)
    : name(header.name),
      title(header.attributes.text("long_name").empty() ? name : header.attributes.text("long_name")),
      units(header.attributes.text("units")),
      transform(space),
      time(std::move(dates)),
      map(make_map(header.layout)) {}

Axis Subject::value_axis() const {
  return {with_units(name, units), transform == Transform::none ? Spacing::linear : Spacing::logarithmic};
}

std::string units_in(std::string_view transform, const std::string& units) {
  return transform == "none" ? units : std::format("{}{}{}", transform, units.empty() ? "" : " of ", units);
}

Axis Subject::date_axis() const {
  return {.label = "Date (UTC)", .spacing = Spacing::dates, .calendar = time.calendar};
}

std::vector<std::string> Subject::date_labels(std::span<const Index> dates) const {
  const auto same_day = [](double a, double b) { return std::floor(a) == std::floor(b); };
  const bool with_clock = std::ranges::adjacent_find(time.days, same_day) != time.days.end();
  std::vector<std::string> labels;
  for (const Index date : dates) {
    const std::string text = format_time(time.calendar, time.days[date]);
    const std::size_t clock = text.find('T');
    labels.push_back(text.substr(0, clock) + (with_clock ? " " + text.substr(clock + 1, 5) : ""));
  }
  return labels;
}

std::string Subject::extent() const {
  const std::vector<std::string> ends = date_labels(std::array{Index{0}, time.size() - 1});
  const std::string dates =
      time.size() == 1 ? ends[0] : std::format("{} dates from {} to {}", grouped(time.size()), ends[0], ends[1]);
  return std::format("{}, on {} × {} pixels", dates, map.grid.y.size(), map.grid.x.size());
}

Periods Periods::each_date(const TimeAxis& time) {
  Periods periods{.middles = time.days};
  for (Index date = 0; date < time.size(); ++date) periods.dates.push_back({date, date + 1});
  return periods;
}

Periods Periods::months(const TimeAxis& time) {
  Periods periods;
  for (Index date = 0; date < time.size(); ++date) {
    CivilDate civil = civil_date(time.calendar, static_cast<Index>(std::floor(time.days[date])));
    civil.day = 16;
    const auto middle = static_cast<double>(day_number(time.calendar, civil));
    if (date == 0 || middle != periods.middles.back()) {
      periods.middles.push_back(middle);
      periods.dates.push_back({date, date});
    }
    ++periods.dates.back().last;
  }
  return periods;
}

Series Periods::series(std::string name, const std::function<double(Range)>& get_value) const {
  Series series{.name = std::move(name), .x = middles};
  std::ranges::transform(dates, std::back_inserter(series.y), get_value);
  return series;
}

Field<float> compute_widths(const Digest& lower, const Digest& upper) {
  Field<float> widths = upper.frames();
  std::ranges::transform(widths.values(), lower.frames().values(), widths.values().begin(),
                         [](float high, float low) { return high > low ? high - low : kMissing; });
  return widths;
}

MapLayer width_layer(const Subject& subject, const Field<float>& widths) {
  const Axis axis{with_units("Upper less lower bound", subject.units), subject.value_axis().spacing};
  return {"Interval width", axis, ColourMap::magma, &widths};
}

Section maps_section(const Subject& subject, std::string text, const std::vector<MapLayer>& layers,
                     std::span<const Index> frame_dates) {
  const MapGrid& map = subject.map;
  const Index half = std::ranges::count_if(map.water.values(), [](Index pixels) { return pixels > 0; }) / 2;
  std::vector<Index> from_half;
  from_half.reserve(frame_dates.size());
  for (Index frame = 0; frame < std::ssize(frame_dates); ++frame) {
    const auto known = [](float value) { return !std::isnan(value); };
    from_half.push_back(std::abs(std::ranges::count_if(layers.front().values->layer(frame), known) - half));
  }
  MapSequence maps =
      draw_maps(map, layers, subject.date_labels(frame_dates), std::ranges::min_element(from_half) - from_half.begin());
  text += " Land is grey, and water without a value is white.";
  if (std::ssize(maps.frames) < subject.time.size())
    text += std::format(" The maps show {} of the {} dates.", maps.frames.size(), grouped(subject.time.size()));
  if (map.step > 1) text += std::format(" Each dot is the mean of {0} × {0} pixels.", map.step);
  return {.title = "Maps", .text = std::move(text), .maps = std::move(maps)};
}

double share_missing(const Subject& subject, const Digest& observed, const Digest* filled) {
  const Index cells = filled != nullptr ? filled->count() : water_pixels(subject.map) * subject.time.size();
  return percent_missing(observed.count(), cells) / 100;
}

Section gaps_section(const Subject& subject, const Digest& observed, const Digest* filled) {
  const Index water = water_pixels(subject.map);
  Series by_date = Periods::each_date(subject.time).series("", [&](Range dates) {
    return percent_missing(observed.count(dates.first), filled != nullptr ? filled->count(dates.first) : water);
  });
  Field<float> by_block(subject.map.blocks());
  for (Index block = 0; block < subject.map.blocks().area(); ++block) {
    const Index cells =
        filled != nullptr ? filled->counts_by_block()[block] : subject.map.water.values()[block] * subject.time.size();
    by_block.values()[block] = static_cast<float>(percent_missing(observed.counts_by_block()[block], cells));
  }
  const std::string text =
      std::format("{} of the water cells have no observation, and {} of the {} dates have none at all.",
                  percent(share_missing(subject, observed, filled)), grouped(std::ranges::count(by_date.y, 100.0)),
                  grouped(subject.time.size()));
  const Axis share{.label = "Share missing (%)", .highest = 100};
  SeriesChart chart{.x = subject.date_axis(), .y = share, .series = {std::move(by_date)}};
  chart.y.lowest = 0;
  return {.title = "Gaps",
          .text = text,
          .figures = {{"Share missing by date", "", draw_series(chart)},
                      {"Share missing by pixel", "", draw_map(subject.map, {"", share, ColourMap::magma, &by_block})}}};
}

}  // namespace halocline::report
