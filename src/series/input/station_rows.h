#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/table/table_places.h"
#include "series/input/columns.h"
#include "series/input/record.h"

namespace halocline::series {

/// The rows of one station in one table, in the order of time.
struct StationRows {
  /// Empty if the table has no column of stations.
  std::string station;
  std::vector<Index> rows;
  std::vector<Seconds> times;
};

/// `days` holds each row's time. A row without one may have no value either.
std::vector<StationRows> rows_by_station(const io::DataTable& table, const SeriesColumns& columns,
                                         const std::vector<double>& days);

/// Fails where rows share a time, differ in `values`, and are no replicates: a column tells them apart.
/// `positions` keeps the table's, which are read at most once for all calls.
void require_one_series(const io::DataTable& table, const SeriesColumns& columns, const StationRows& station,
                        Index value_column, const std::vector<double>& values, std::optional<io::Positions>& positions);

}  // namespace halocline::series
