#include "io/raster/cube_layout.h"

#include <algorithm>

#include "core/text.h"

namespace halocline::io {

bool is_grid_mapping(const Attributes& attributes) {
  return attributes.has("grid_mapping_name") || attributes.has("crs_wkt") || attributes.has("spatial_ref");
}

Axis make_time_axis(const TimeAxis& time, const std::string& name) {
  return {name,
          Role::time,
          time.days,
          false,
          NumberType::float64,
          {{"standard_name", "time"}, {"units", "days since 1970-01-01"}, {"calendar", calendar_name(time.calendar)}}};
}

CubeLayout CubeLayout::geographic(const TimeAxis& time, const Grid& grid) {
  return {.axes = {make_time_axis(time),
                   {"lat",
                    Role::y,
                    grid.y,
                    false,
                    NumberType::float64,
                    {{"standard_name", "latitude"}, {"units", "degrees_north"}}},
                   {"lon",
                    Role::x,
                    grid.x,
                    false,
                    NumberType::float64,
                    {{"standard_name", "longitude"}, {"units", "degrees_east"}}}},
          .companions = {}};
}

const Axis& CubeLayout::axis(Role role) const { return *std::ranges::find(axes, role, &Axis::role); }
Axis& CubeLayout::axis(Role role) { return *std::ranges::find(axes, role, &Axis::role); }

Grid CubeLayout::grid() const {
  const Axis& y = axis(Role::y);
  const std::string units = lowercase(y.attributes.text("units"));
  const bool in_degrees = units.starts_with("deg") || (units.empty() && lowercase(y.name).starts_with("lat"));
  const bool latitudes = y.type && in_degrees && y.values.front() >= -90.5 && y.values.back() <= 90.5;
  return {.y = y.values, .x = axis(Role::x).values, .geographic = latitudes};
}

TimeAxis CubeLayout::time() const {
  const Axis& stored = axis(Role::time);
  TimeAxis time{.days = stored.values, .calendar = parse_calendar(stored.attributes.text("calendar"))};
  if (!dated()) return time;
  const TimeUnits parsed = TimeUnits::parse(time.calendar, stored.attributes.text("units"));
  for (double& day : time.days) day = parsed.to_days(day);
  return time;
}

bool CubeLayout::dated() const { return lowercase(axis(Role::time).attributes.text("units")).contains("since"); }

Attributes CubeLayout::placement() const {
  Attributes attributes;
  std::vector<std::string> auxiliary;
  for (const auto& [variable, scan] : companions) {
    if (is_grid_mapping(variable.attributes)) {
      attributes.set("grid_mapping", variable.path);
    } else {
      auxiliary.push_back(variable.path);
    }
  }
  if (!auxiliary.empty()) attributes.set("coordinates", joined(auxiliary, " "));
  return attributes;
}

std::vector<Companion> CubeLayout::coordinates() const {
  std::vector<Companion> all;
  for (const Axis& axis : axes) {
    if (!axis.type) continue;
    Array array{{axis.name, {{axis.name, axis.size()}}, axis.type, axis.attributes, {}}, axis.values};
    if (axis.descending) std::ranges::reverse(array.values);
    all.push_back(Companion::of(std::move(array)));
  }
  all.insert(all.end(), companions.begin(), companions.end());
  return all;
}

}  // namespace halocline::io
