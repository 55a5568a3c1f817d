#include "io/table/table_places.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"

namespace halocline::io {
namespace {

/// The first cell of a column that is not missing.
std::string_view example_in(const DataTable& table, Index column) {
  for (Index row = 0; row < table.rows(); ++row) {
    if (!table.layout().is_missing_word(table.text(row, column))) return table.text(row, column);
  }
  return {};
}

bool holds_clock_times(const DataTable& table, Index column) {
  const std::string_view cell = example_in(table, column);
  return cell.find(':') <= 2;
}

/// Empty where the date is missing. A time in several columns is put together in `joined`.
std::string_view spelled_time(const DataTable& table, const std::vector<Index>& columns, Index row,
                              std::string& joined) {
  const auto part = [&](std::size_t at) {
    const std::string_view cell = at < columns.size() ? table.text(row, columns[at]) : "";
    return table.layout().is_missing_word(cell) ? "" : cell;
  };
  const std::string_view first = part(0);
  if (first.empty() || columns.size() == 1) return first;
  if (columns.size() == 2) return joined.assign(first).append(" ").append(part(1));
  // NDBC wrote years with two digits until 1998.
  joined.assign(first.size() == 2 ? "19" : "").append(first).append("-").append(part(1)).append("-").append(part(2));
  if (part(3).empty()) return joined;
  return joined.append(" ").append(part(3)).append(":").append(part(4)).append(":").append(part(5));
}

DateOrder order_in(const DataTable& table, Index column) {
  if (table.options().date_order != DateOrder::unknown) return table.options().date_order;
  Index doubtful = -1;
  for (Index row = 0; row < table.rows(); ++row) {
    const std::string_view cell = table.text(row, column);
    if (cell.size() < 3 || std::ranges::all_of(cell.substr(0, 3), [](char one) { return one >= '0' && one <= '9'; }))
      continue;
    const std::optional<WrittenTime> time = WrittenTime::parse(cell);
    if (!time || !time->either_order) continue;
    if (time->order_shown() != DateOrder::unknown) return time->order_shown();
    if (doubtful < 0 && time->day != time->month) doubtful = row;
  }
  if (doubtful < 0 || table.layout().nerrs) return DateOrder::month_first;
  table.refuse(
      doubtful, column,
      "is ambiguous: the day or the month may come first; say which with --date-order dmy or --date-order mdy");
}

/// How to take a row that has a date alone, and one whose clock shows midnight.
enum class Midnights : std::uint8_t { as_written, all_dates, all_times };

RowTimes read_times(const DataTable& table, const std::vector<Index>& columns, Midnights midnights) {
  const DateOrder order = order_in(table, columns.front());
  const std::optional<Index> zones = table.find_any("tz_cd,timezone,time_zone");
  const std::string& usual_zone = table.options().time_zone;
  RowTimes times{.days = std::vector<double>(table.rows()),
                 .date_only = std::vector<std::uint8_t>(table.rows()),
                 .zone_unknown = table.layout().nerrs && usual_zone.empty()};
  const auto read = [&](Index row, std::string& joined) {
    const std::string_view text = spelled_time(table, columns, row, joined);
    if (text.empty()) return std::nan("");
    const WrittenTime time = WrittenTime::parse(text).value_or(WrittenTime());
    const double days = time.days(order).value_or(HUGE_VAL);
    const bool date = midnights == Midnights::as_written ? !time.clock : midnights == Midnights::all_dates;
    times.date_only[row] = date ? 1 : 0;
    if (date || std::isinf(days)) return days;
    if (time.offset) return days - (*time.offset / 24);
    if (zones && !table.text(row, *zones).empty()) return to_utc(days, std::string(table.text(row, *zones)));
    return usual_zone.empty() ? days : to_utc(days, usual_zone);
  };
  parallel_ranges(table.rows(), 4096, [&](Range rows) {
    std::string joined;
    for (Index row = rows.first; row < rows.last; ++row) times.days[row] = read(row, joined);
  });
  const Index bad = std::ranges::find(times.days, HUGE_VAL) - times.days.begin();
  if (bad == table.rows()) return times;
  std::string joined;
  table.refuse(bad, columns.front(),
               columns.size() == 1 ? "is not a date like 2021-03-04 or 2021-03-04T10:30:00Z; write it as one"
                                   : std::format("gives no date in '{}'", spelled_time(table, columns, bad, joined)));
}

std::vector<Index> required_time_columns(const DataTable& table) {
  std::vector<Index> columns = time_columns(table);
  if (columns.empty()) {
    fail("{}, line {}: the header has no column 'time' or 'date'; name it with --time-column", table.file(),
         table.layout().header_line);
  }
  return columns;
}

}  // namespace

std::vector<Index> time_columns(const DataTable& table) {
  std::vector<Index> columns;
  for (const std::string& name : table.options().time_columns) columns.push_back(table.require(name));
  if (!columns.empty()) return columns;

  const auto clock = table.find_any("time,hours,hour,sample_time,sampletime,time_utc");
  const auto date = table.find_any("date,dates,sample_date,sampledate,sample date,sample_dt,date_utc");
  if (date && clock && holds_clock_times(table, *clock)) return {*date, *clock};
  for (const char* name : {"datetime", "date_time", "date time", "date/time", "datetimestamp", "timestamp", "time",
                           "time_utc", "datetime_utc"}) {
    const std::optional<Index> whole = table.find(name);
    if (whole && !holds_clock_times(table, *whole) && (!date || WrittenTime::parse(example_in(table, *whole))))
      return {*whole};
  }
  if (date) return {*date};
  for (const char* names : {"year", "month", "day", "hour,time", "minute", "second"}) {
    const std::optional<Index> part = table.find_any(names);
    if (!part) break;
    columns.push_back(*part);
  }
  return columns.size() < 3 ? std::vector<Index>() : columns;
}

RowTimes times_in(const DataTable& table, const std::vector<Index>& columns) {
  return read_times(table, columns, Midnights::as_written);
}

RowTimes get_times(const DataTable& table) { return times_in(table, required_time_columns(table)); }

RowTimes get_series_times(const DataTable& table) {
  const std::vector<Index> columns = required_time_columns(table);
  std::string joined;
  for (Index row = 0; row < table.rows(); ++row) {
    const std::optional<WrittenTime> time = WrittenTime::parse(spelled_time(table, columns, row, joined));
    if (time && time->clock.value_or(0) != 0) return read_times(table, columns, Midnights::all_times);
  }
  return read_times(table, columns, Midnights::all_dates);
}

std::optional<PositionColumns> position_columns(const DataTable& table) {
  const auto find = [&](const std::string& named, std::string_view usual) {
    return named.empty() ? table.find_any(usual) : table.require(named);
  };
  const auto latitude = find(table.options().latitude_column, "lat,latitude,dec_lat_va,decimallatitude");
  const auto longitude = find(table.options().longitude_column, "lon,longitude,long,lng,dec_long_va,decimallongitude");
  if (!latitude || !longitude) return std::nullopt;
  return PositionColumns{*latitude, *longitude};
}

double wrapped_longitude(double degrees) { return degrees > 180 ? degrees - 360 : degrees; }

Positions get_positions(const DataTable& table) {
  const std::optional<PositionColumns> columns = position_columns(table);
  if (!columns) {
    fail("{}, line {}: the header lacks the column 'lat' or 'lon'; name them with --lat-column and --lon-column",
         table.file(), table.layout().header_line);
  }
  Positions positions{table.numbers(columns->latitude), table.numbers(columns->longitude)};
  for (Index row = 0; row < table.rows(); ++row) {
    double& longitude = positions.longitudes[row];
    if (std::abs(positions.latitudes[row]) > 90) table.refuse(row, columns->latitude, "is not a latitude in degrees");
    if (longitude < -180 || longitude > 360) table.refuse(row, columns->longitude, "is not a longitude in degrees");
    longitude = wrapped_longitude(longitude);
  }
  return positions;
}

}  // namespace halocline::io
