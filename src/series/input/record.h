#pragma once

#include <string>
#include <vector>

#include "core/index.h"

/// Stations and buoys: their records, the filling of their gaps, and forecasts.
namespace halocline::series {

/// Since 1970, in UTC. A date is its own midnight, whatever the zone.
using Seconds = Index;
constexpr Seconds kDay = 86400;

/// One variable at one station.
struct Series {
  std::string station;
  std::string variable;
  /// Ascending and distinct, once it is read.
  std::vector<Seconds> times;
  /// NaN for a row without a value.
  std::vector<double> values;
  /// Whether its times are dates.
  bool dated = false;

  [[nodiscard]] Index size() const { return std::ssize(times); }
};

/// How many values a rule of quality control removed.
struct Removal {
  std::string rule;
  Index values = 0;
};

struct Record {
  /// The first `targets` hold the main variable, in the order of their stations' names.
  std::vector<Series> series;
  Index targets = 0;
  std::string units;
  /// True if the times are local, and nothing names their zone.
  bool zone_unknown = false;
  std::vector<Removal> removed;

  /// Adds to the count of a rule.
  void count(const std::string& rule, Index values);
};

/// `2021-03-04`, or `2021-03-04T10:30:00` unless it is a date.
void append_time(Seconds time, bool date, std::string& text);
std::string get_date(Index day);

}  // namespace halocline::series
