#pragma once

#include <span>
#include <string>
#include <vector>

#include "series/gapfill/station_model.h"

namespace halocline::series {

/// The rows that `stations` writes: those of the input, and those that a regular series lacks.
class FilledTable {
 public:
  /// `chosen` names stations, or is empty for all. With `whole_span`, each gets rows for the period of all.
  FilledTable(Record record, std::span<const std::string> chosen, bool whole_span, double step);

  /// It wants the steps of the rows that have no value.
  [[nodiscard]] const Panel& panel() const { return panel_; }
  [[nodiscard]] const Record& record() const { return record_; }
  /// The number of rows without a value.
  [[nodiscard]] Index missing() const;

  /// The estimates are for the stations of `estimated`, which may be this panel in another order.
  [[nodiscard]] std::string csv(const Panel& estimated, const Estimates& estimates) const;

 private:
  [[nodiscard]] std::string get_rows(Index station, std::span<const Estimate> estimates) const;

  Record record_;
  Panel panel_;
};

}  // namespace halocline::series
