#pragma once

#include <string>
#include <vector>

#include "series/input/request.h"

/// Which columns of a table hold which series.
namespace halocline::series {

struct ValueColumn {
  Index column;
  /// As the request spells it, if it names it.
  std::string variable;
  /// Only in a wide table.
  std::string station;
  /// The column of its flags, or -1.
  Index flags = -1;
};

struct SeriesColumns {
  /// `values` may be empty. `alone` says that there is no other table, which might hold the main variable.
  static SeriesColumns of(const io::DataTable& table, const SeriesRequest& request, bool alone);

  std::vector<Index> stations;
  std::vector<ValueColumn> values;
  /// Those of the time, the position, the stations and flags.
  std::vector<Index> ancillary;
};

/// Whether a column's name says that it tells the levels of a profile apart.
bool names_level(const std::string& name);

}  // namespace halocline::series
