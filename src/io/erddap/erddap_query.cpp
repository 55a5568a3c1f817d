#include "io/erddap/erddap_query.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "io/netcdf/cf_variables.h"
#include "io/netcdf/levels.h"
#include "io/raster/window.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

struct Names {
  std::vector<std::string> axes;
  std::vector<std::string> variables;
};

Names read_info(const fs::path& path) try {
  Names names;
  const nlohmann::json info = nlohmann::json::parse(std::ifstream(path));
  for (const nlohmann::json& row : info.at("table").at("rows")) {
    if (row.at(0) == "dimension") names.axes.push_back(row.at(1));
    if (row.at(0) == "variable") names.variables.push_back(row.at(1));
  }
  return names;
} catch (const nlohmann::json::exception& error) {
  fail("{}", error.what());
}

Axis read_axis(const fs::path& path, const std::string& name) {
  const NetcdfFile file = NetcdfFile::open(path);
  const CfVariables variables(file);
  const Variable* variable = variables.find(name);
  if (variable == nullptr || variable->shape().size() != 1 || variable->shape().front() == 0) fail("no axis {}", name);
  return {name,
          get_role(name, variable->attributes).value_or(Role::other),
          file.read_all(*variable),
          false,
          variable->type,
          variable->attributes};
}

Range dates_within(const Axis& axis, const DateSpan& span, const std::string& dataset) {
  const TimeAxis time = CubeLayout{{axis}}.time();
  Range found{time.size(), 0};
  for (Index date = 0; date < time.size(); ++date) {
    if (span.contains(time.calendar, time.days[date])) found = {std::min(found.first, date), date + 1};
  }
  if (found.size() == 0) {
    fail("{} has no date in the period; it runs from {:.10} to {:.10}", dataset,
         format_time(time.calendar, time.days.front()), format_time(time.calendar, time.days.back()));
  }
  return found;
}

Window get_window(std::vector<Axis> axes, const CubeRequest& request, const std::string& dataset) {
  for (Axis& axis : axes) {
    axis.descending = axis.values.front() > axis.values.back();
    if (axis.descending) std::ranges::reverse(axis.values);
  }
  const CubeLayout layout{std::move(axes)};
  if (std::ranges::count(layout.axes, Role::y, &Axis::role) != 1 ||
      std::ranges::count(layout.axes, Role::x, &Axis::role) != 1)
    fail("{} is not a grid of maps; fetch reads griddap datasets with a y and an x axis", dataset);
  const Grid grid = layout.grid();
  if (request.box && !grid.geographic) fail("{} is not on latitude and longitude; fetch it without --bbox", dataset);
  Window window = Window::of(layout, request.box);
  if (window.empty()) {
    fail("no pixel of {} lies in the box; it covers {:g},{:g},{:g},{:g}", dataset, grid.x.front(), grid.y.front(),
         grid.x.back(), grid.y.back());
  }
  return window;
}

ErddapAxis select(const Axis& axis, const Window& window, const CubeRequest& request, const std::string& dataset) {
  ErddapAxis selected{axis.name, axis.role, axis.values};
  if (axis.role == Role::y || axis.role == Role::x) {
    const Axis& cut = window.layout.axis(axis.role);
    Index offset = 0;
    for (const Range run : axis.role == Role::y ? std::vector{window.rows} : window.columns) {
      selected.runs.push_back({cut.descending ? Range{axis.size() - run.last, axis.size() - run.first} : run,
                               cut.mirrored({offset, offset + run.size()}).first});
      offset += run.size();
    }
    selected.kept = cut.values;
    if (cut.descending) std::ranges::reverse(selected.kept);
    return selected;
  }
  Range run{0, axis.size()};
  if (axis.role == Role::time) run = dates_within(axis, request.dates, dataset);
  if (is_vertical(axis) && !request.depth.bottom) {
    const Index level = choose_levels(axis, request.depth, dataset).front();
    run = {level, level + 1};
  }
  selected.runs = {{run}};
  selected.kept.assign(axis.values.begin() + run.first, axis.values.begin() + run.last);
  return selected;
}

}  // namespace

ErddapQuery ErddapQuery::of(ErddapClient& server, const std::string& dataset, const CubeRequest& request,
                            const fs::path& scratch) {
  const std::string id = HttpClient::escaped(dataset);
  Names names;
  server.download(std::format("/info/{}/index.json", id), scratch,
                  [&](const fs::path& file) { names = read_info(file); });
  ErddapQuery query{dataset, request.variable.empty() ? names.variables : split(request.variable, ", "), {}};
  for (const std::string& name : query.variables) {
    if (!std::ranges::contains(names.variables, name))
      fail("{} has no variable '{}'; {}", dataset, name, suggestion(name, names.variables));
  }
  std::vector<Axis> axes;
  for (const std::string& name : names.axes) {
    server.download(std::format("/griddap/{}.nc?{}", id, HttpClient::escaped(name)), scratch,
                    [&](const fs::path& file) { axes.push_back(read_axis(file, name)); });
  }
  const Window window = get_window(axes, request, dataset);
  for (const Axis& axis : axes) query.axes.push_back(select(axis, window, request, dataset));
  return query;
}

std::string ErddapQuery::text(const std::vector<ErddapRun>& runs) const {
  std::string brackets;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    // Times go by value, because their indices move when a dataset drops its oldest dates.
    const auto end = [&](Index index) {
      if (axes[i].name != "time") return std::to_string(index);
      const double seconds = axes[i].values[index];
      return seconds == std::round(seconds) ? std::format("({}Z)", format_time(Calendar::standard, seconds / 86400))
                                            : std::format("({:.3f})", seconds);
    };
    brackets += std::format("%5B{}:1:{}%5D", end(runs[i].indices.first), end(runs[i].indices.last - 1));
  }
  std::vector<std::string> parts;
  parts.reserve(variables.size());
  for (const std::string& variable : variables) parts.push_back(HttpClient::escaped(variable) + brackets);
  return std::format("/griddap/{}.nc?{}", HttpClient::escaped(dataset), joined(parts, ","));
}

}  // namespace halocline::io
