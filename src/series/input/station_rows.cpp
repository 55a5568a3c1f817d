#include "series/input/station_rows.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"

namespace halocline::series {
namespace {

/// When summer time ends, a local clock shows one hour twice, and only the order of the rows tells which is meant.
void unfold_repeated_hour(const std::string& zone, StationRows& station) {
  constexpr Seconds kHour = 3600;
  const auto local = [&](Seconds time) {
    return std::llround(kDay * io::from_utc(static_cast<double>(time) / kDay, zone));
  };
  for (std::size_t at = 1; at < station.times.size(); ++at) {
    Seconds& time = station.times[at];
    const Seconds back = station.times[at - 1] - time;
    if (back >= 0 && back < kHour && local(time) == local(time + kHour)) time += kHour;
  }
}

void put_in_order(const std::string& zone, StationRows& station) {
  if (station.times.front() > station.times.back()) {
    std::ranges::reverse(station.times);
    std::ranges::reverse(station.rows);
  }
  if (!zone.empty()) unfold_repeated_hour(zone, station);
  if (!std::ranges::is_sorted(station.times)) std::ranges::sort(std::views::zip(station.times, station.rows));
}

/// A no-break space or a tab in one row's name must not make another station.
void make_blanks_plain(std::string& name) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '\t' || name[at] == '\n') name[at] = ' ';
    if (std::string_view(name).substr(at).starts_with(kNoBreakSpace)) name.replace(at, kNoBreakSpace.size(), " ");
  }
}

/// A sonde's own depth wavers with the tide.
bool at_other_levels(std::string_view one, std::string_view other) {
  constexpr double kWaver = 0.25;
  const auto number = [](std::string_view cell) {
    return parse_number(cell).or_else([&] { return io::read_number(cell, io::DecimalMark::comma); });
  };
  const std::optional<double> first = number(one);
  const std::optional<double> second = number(other);
  return first && second ? std::abs(*first - *second) > kWaver : !one.empty() && !other.empty() && one != other;
}

void require_one_place(const io::DataTable& table, std::span<const std::pair<Index, Index>> clashes,
                       std::optional<io::Positions>& positions) {
  // About a kilometre, which is more than a buoy swings.
  constexpr double kSameDegrees = 0.01;
  const std::optional<io::PositionColumns> columns = io::position_columns(table);
  if (!columns) return;
  const io::Positions& at = positions ? *positions : positions.emplace(io::get_positions(table));
  for (const auto& [one, other] : clashes) {
    if (std::hypot(at.latitudes[one] - at.latitudes[other], at.longitudes[one] - at.longitudes[other]) > kSameDegrees) {
      fail(
          "{}, lines {} and {}: two values for one time, in different places; make each a series with --station-column "
          "'{},{}', or average them with --average-duplicates",
          table.file(), table.line(std::min(one, other)), table.line(std::max(one, other)),
          table.column(columns->latitude).name, table.column(columns->longitude).name);
    }
  }
}

}  // namespace

std::vector<StationRows> rows_by_station(const io::DataTable& table, const SeriesColumns& columns,
                                         const std::vector<double>& days) {
  std::vector<StationRows> stations;
  std::unordered_map<std::string, std::size_t> places;
  std::string name;
  std::size_t place = 0;
  for (Index row = 0; row < table.rows(); ++row) {
    name.clear();
    for (const Index column : columns.stations) name.append(name.empty() ? "" : "/").append(table.text(row, column));
    make_blanks_plain(name);
    if (std::isnan(days[row]) || (name.empty() && !columns.stations.empty())) {
      for (const ValueColumn& value : columns.values) {
        if (table.layout().is_missing_word(table.text(row, value.column))) continue;
        table.refuse(row, value.column,
                     std::format("has no {}; add it, or remove the row", std::isnan(days[row]) ? "time" : "station"));
      }
      continue;
    }
    if (stations.empty() || stations[place].station != name) {
      place = places.try_emplace(name, stations.size()).first->second;
      if (place == stations.size()) stations.push_back({name});
    }
    stations[place].rows.push_back(row);
    stations[place].times.push_back(std::llround(days[row] * kDay));
  }
  parallel_for(std::ssize(stations), [&](Index at) { put_in_order(table.options().time_zone, stations[at]); });
  return stations;
}

void require_one_series(const io::DataTable& table, const SeriesColumns& columns, const StationRows& station,
                        Index value_column, const std::vector<double>& values,
                        std::optional<io::Positions>& positions) {
  std::vector<std::pair<Index, Index>> clashes;
  for (std::size_t at = 1, first = 0; at < station.rows.size(); ++at) {
    if (station.times[at] != station.times[first] || std::isnan(values[station.rows[first]])) first = at;
    const double value = values[station.rows[at]];
    if (!std::isnan(value) && value != values[station.rows[first]])
      clashes.emplace_back(station.rows[first], station.rows[at]);
  }
  if (clashes.empty()) return;
  require_one_place(table, clashes, positions);
  const bool common = 10 * clashes.size() > station.rows.size();
  for (const bool levels : {true, false}) {
    for (Index column = 0; column < table.columns(); ++column) {
      const std::string& name = table.column(column).name;
      if (column == value_column || name.empty() || std::ranges::contains(columns.ancillary, column)) continue;
      if (levels ? !names_level(name) : !common || table.holds_numbers(column)) continue;
      const auto apart = [&](const std::pair<Index, Index>& rows) {
        return at_other_levels(table.text(rows.first, column), table.text(rows.second, column));
      };
      const auto found = std::ranges::find_if(clashes, apart);
      if (found == clashes.end() || (!levels && !std::ranges::all_of(clashes, apart))) continue;
      const auto [one, other] = std::minmax(found->first, found->second);
      fail(
          "{}, lines {} and {}: two values for one time, where '{}' is {} and {}; keep one with --where '{}={}', make "
          "each a series with --station-column '{}{}', or average them with --average-duplicates",
          table.file(), table.line(one), table.line(other), name, table.text(one, column), table.text(other, column),
          name, table.text(one, column),
          columns.stations.empty() ? "" : table.column(columns.stations.front()).name + ",", name);
    }
  }
}

}  // namespace halocline::series
