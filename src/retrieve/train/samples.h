#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "io/table/table_reader.h"
#include "learn/regressor.h"
#include "prepare/transform.h"
#include "retrieve/features.h"

namespace halocline {

/// What is predicted.
struct Target {
  /// `transform` may be `auto`.
  static Target of(const io::DataTable& table, const std::string& name, const std::string& transform);

  std::string name;
  std::string units;
  Transform transform = Transform::none;
  /// The least that a prediction may be: 0 for a concentration.
  float floor = -HUGE_VALF;
};

/// The rows of tables that have a target.
struct Samples {
  /// Adds a table's rows, and counts in the log those that it cannot use. Returns the table's rows that it took.
  std::vector<Index> add(const io::DataTable& table);

  [[nodiscard]] Index size() const { return std::ssize(observed); }
  /// Leaves out the rows whose target this transform cannot take.
  [[nodiscard]] TrainingSet training_set(std::span<const Feature> features, std::span<const Index> rows,
                                         Transform transform) const;

  Target target;
  std::vector<std::string> input_names;
  Table inputs;
  /// In the target's own units.
  std::vector<double> observed;
  std::vector<Index> lines;
};

/// A column for each name, and every row.
Table read_inputs(const io::DataTable& table, std::span<const std::string> names);
/// The input `kDayOfYear` or `kDayNumber` at a time.
float time_input(std::string_view name, Calendar calendar, double days);

}  // namespace halocline
