#pragma once

#include <string>
#include <vector>

#include "report/tables/fit_sheets.h"
#include "report/tables/series_results.h"

namespace halocline::report {

struct StationSummary {
  std::string name;
  Index observed = 0;
  Index filled = 0;
  /// What the model took from other series.
  std::string inputs;
  /// Its rows of the trial.
  Range trial_rows;
  /// The observations, and the estimates with their intervals. Only the first few stations have them.
  std::vector<Series> chart;
};

struct StationResults {
  SeriesSubject subject;
  /// The model that filled the gaps.
  std::string best;
  /// Whether single values were hidden, and not gaps.
  bool random_split = false;
  /// Its models are in the order of their errors.
  SeriesTrial trial;
  std::vector<StationSummary> stations;
};

/// Each model on all stations together, and then on each.
Sheet station_metrics(const StationResults& results);
Page stations_page(const StationResults& results);

}  // namespace halocline::report
