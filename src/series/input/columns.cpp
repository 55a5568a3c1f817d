#include "series/input/columns.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "core/log.h"
#include "core/text.h"
#include "io/table/table_flags.h"
#include "io/table/table_places.h"

namespace halocline::series {
namespace {

constexpr std::string_view kJoints = "_-.:/ ()[]";

bool has_word(const std::string& name, std::string_view known) {
  const std::vector<std::string> words = split(known, " ");
  return std::ranges::any_of(split(lowercase(name), std::string(kJoints) + "0123456789"),
                             [&](const std::string& word) { return std::ranges::contains(words, word); });
}

bool names_quantity(const std::string& name) {
  return has_word(
      name,
      "temp temperature wtmp atmp sst sal salinity psal spcond conductivity chl chla chlor chlorophyll "
      "fluorescence do oxygen ph turb turbidity depth level pressure wind par nitrate discharge value "
      "no nh po tn tp din dip doc poc tss nitrite ammonium ammonia phosphate silicate secchi flow rain precipitation");
}

/// About another column, as its flags or its bounds are.
bool names_remark(const std::string& name) {
  const std::vector<std::string> words = split(lowercase(name), kJoints);
  return !words.empty() && (has_word(name, "flag flags qc qartod") || words.back() == "cd" ||
                            (words.size() > 1 && (words.back() == "lower" || words.back() == "upper")));
}

/// The rest of a name like `A_salinity` or `salinity.A`. Empty for any other.
std::string station_in(const std::string& name, const std::string& variable) {
  const std::string lower = lowercase(name);
  const std::string requested = lowercase(variable);
  if (lower.size() < requested.size() + 2) return "";
  const std::size_t rest = lower.size() - requested.size() - 1;
  if (lower.starts_with(requested) && kJoints.contains(lower[requested.size()]))
    return name.substr(requested.size() + 1);
  return lower.ends_with(requested) && kJoints.contains(lower[rest]) ? name.substr(0, rest) : "";
}

Index find_flags(const io::DataTable& table, const ValueColumn& value, const SeriesRequest& request) {
  if (!request.quality.flag_column.empty() && value.variable == request.variable)
    return table.require(request.quality.flag_column);
  return io::find_flags(table, value.column).value_or(-1);
}

std::vector<Index> station_columns(const io::DataTable& table, const SeriesRequest& request) {
  std::vector<Index> columns;
  for (const std::string& name : request.station_columns) {
    // A table of other variables, such as the weather, need not have it.
    if (table.find(name) || table.find(request.variable)) columns.push_back(table.require(name));
  }
  if (!request.station_columns.empty() || request.wide) return columns;
  const std::optional<Index> usual = table.find_any(
      "station,station_id,stationid,station id,station_code,stationcode,station_name,station name,stn,site,site_no,"
      "site_id,siteid,site id,site_code,site_name,buoy,buoy_id,platform,location,location_id");
  return usual ? std::vector{*usual} : columns;
}

/// The columns of a table that has one for each station.
std::vector<ValueColumn> wide_columns(const io::DataTable& table, std::span<const Index> free,
                                      const std::string& variable, const SeriesRequest& request, bool alone) {
  std::vector<ValueColumn> named;
  for (const Index column : free) {
    const std::string station = station_in(table.column(column).name, variable);
    if (!station.empty()) named.push_back({column, variable, station});
  }
  // `do_mg_l` and `do_pct` are no stations of `do`.
  const auto in_units = [](const ValueColumn& one) {
    return has_word(one.station, "mg ug umol pct percent sat psu ppt ntu fnu rfu degc min max mean sd std");
  };
  if (request.wide ? !named.empty() : named.size() > 1 && std::ranges::none_of(named, in_units)) return named;
  const bool has_feature =
      std::ranges::any_of(request.features, [&](const std::string& name) { return table.find(name).has_value(); });
  if (variable != request.variable || !named.empty() || has_feature || !(alone || request.wide)) return {};

  std::vector<ValueColumn> bare;
  for (const Index column : free) {
    const std::string& name = table.column(column).name;
    const bool misspelt = name.size() > 3 && suggestion(variable, std::span(&name, 1)).starts_with("did");
    if (!request.wide && (names_quantity(name) || misspelt)) return {};
    if (name.empty()) continue;
    Index row = 0;
    while (row < table.rows() && table.layout().is_missing_word(table.text(row, column))) ++row;
    if (row == table.rows() || table.holds_numbers(column)) bare.push_back({column, variable, name});
  }
  if (!request.wide && bare.size() < 2) return {};
  log_info("{} has no column '{}', so each of its {} columns of numbers is a station", table.file(), variable,
           bare.size());
  return bare;
}

}  // namespace

bool names_level(const std::string& name) { return has_word(name, "depth layer level z tier position"); }

SeriesColumns SeriesColumns::of(const io::DataTable& table, const SeriesRequest& request, bool alone) {
  SeriesColumns found{.stations = station_columns(table, request), .ancillary = io::time_columns(table)};
  found.ancillary.insert(found.ancillary.end(), found.stations.begin(), found.stations.end());
  if (const auto position = io::position_columns(table))
    found.ancillary.insert(found.ancillary.end(), {position->latitude, position->longitude});
  std::vector<Index> free;
  for (Index column = 0; column < table.columns(); ++column) {
    const std::string& name = table.column(column).name;
    if (names_remark(name) || lowercase(name) == lowercase(request.quality.flag_column))
      found.ancillary.push_back(column);
    if (!std::ranges::contains(found.ancillary, column)) free.push_back(column);
  }

  const auto add = [&](const ValueColumn& value) {
    if (!std::ranges::contains(found.values, value.column, &ValueColumn::column)) found.values.push_back(value);
  };
  std::vector<std::string> variables = {request.variable};
  variables.insert(variables.end(), request.features.begin(), request.features.end());
  for (const std::string& variable : variables) {
    if (const std::optional<Index> column = table.find(variable)) {
      add({*column, variable});
    } else if (variable == "all") {
      for (const Index other : free) {
        if (table.holds_numbers(other)) add({other, table.column(other).name});
      }
    } else if (found.stations.empty()) {
      std::ranges::for_each(wide_columns(table, free, variable, request, alone), add);
    }
  }
  for (ValueColumn& value : found.values) value.flags = find_flags(table, value, request);
  return found;
}

}  // namespace halocline::series
