#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/table/table_reader.h"

/// When and where the rows of a table were measured.
namespace halocline::io {

struct RowTimes {
  /// Days since 1970 in UTC. NaN where the cell is empty.
  std::vector<double> days;
  /// Which rows give a date and no clock time. Their days are whole.
  std::vector<std::uint8_t> date_only;
  /// True if the format keeps local time and nothing names its zone. The days are then local.
  bool zone_unknown = false;
};

/// One column, a date and a clock time, or the year, month, day and perhaps more parts. Empty if there are none.
std::vector<Index> time_columns(const DataTable& table);
RowTimes times_in(const DataTable& table, const std::vector<Index>& columns);
/// Fails if the table has no time.
RowTimes get_times(const DataTable& table);
/// The same for a series. If all its times are midnights, they are dates, whatever their zone. If not, a date alone is
/// a midnight, as spreadsheets write it.
RowTimes get_series_times(const DataTable& table);

struct PositionColumns {
  Index latitude;
  Index longitude;
};
std::optional<PositionColumns> position_columns(const DataTable& table);

/// In degrees, with longitudes from -180 to 180. NaN where a cell is empty.
struct Positions {
  std::vector<double> latitudes;
  std::vector<double> longitudes;
};
/// Fails if the table has no position, or one that is not on the Earth.
Positions get_positions(const DataTable& table);
double wrapped_longitude(double degrees);

}  // namespace halocline::io
