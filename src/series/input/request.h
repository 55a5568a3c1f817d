#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/table/table_reader.h"

namespace halocline::series {

/// Flags judge every variable. The other rules judge the main one, and are off unless they are given.
struct QualityRules {
  /// By default a column named after its variable, such as `chl_qc`.
  std::string flag_column;
  /// Empty for the usual ones.
  std::vector<std::string> rejected_flags;
  std::optional<double> lowest;
  std::optional<double> highest;
  /// How far a reading may stand out from both of its neighbours.
  std::optional<double> spike;
  /// This many equal readings in a row are a stuck sensor.
  std::optional<Index> flat;
};

/// What to read, and how.
struct SeriesRequest {
  /// Files, globs or lists.
  std::vector<std::string> tables;
  std::string variable;
  /// Other variables. `all` stands for every column of numbers, and `none` for no other.
  std::vector<std::string> features;
  /// It is no error if the tables lack one.
  bool features_optional = false;
  /// Together they name a station.
  std::vector<std::string> station_columns;
  /// Every column of numbers is a station.
  bool wide = false;
  /// Tables without a column of stations are parts of one, and not one each.
  bool one_station = false;
  /// Rows of one time are averaged even if they seem to be of different depths or stations.
  bool average_duplicates = false;
  bool daily = false;
  /// The share of a day's usual readings that its mean needs. By default half.
  std::optional<double> min_coverage;
  /// No day's value may depend on a later day.
  bool causal = false;
  QualityRules quality;
  io::TableOptions table;

  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

}  // namespace halocline::series
