#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/tables/fit_sheets.h"
#include "report/tables/series_results.h"

namespace halocline::report {

/// Forecasts of many days at one lead. The chosen model is first, and persistence is among them.
struct ForecastTrial {
  /// `training`, where each day is forecast by runs that did not see it, or `test`.
  std::string period;
  Index lead;
  SeriesTrial trial;
};

/// The test again, with something withheld.
struct Experiment {
  /// `complete`, `edge gap`, `inner gap` or `left out`.
  std::string kind;
  std::string input;
  Index days = 0;
  /// The days between the gap and the window's edge.
  Index offset = 0;
  /// Of the values that stood in for the gap.
  double imputed_rmse = kNone;
  SeriesTrial trial;
};

struct ForecastResults {
  SeriesSubject subject;
  std::string change;
  std::vector<std::string> inputs;
  /// What parts high values from low ones.
  std::optional<double> threshold;
  /// The rows of forecast.csv, by the chosen model and by persistence.
  SeriesTrial forecasts;
  /// The observations before them.
  Series recent;
  std::vector<ForecastTrial> trials;
  std::vector<Experiment> experiments;
};

Sheet forecast_metrics(const ForecastResults& results);
Sheet experiments_sheet(const ForecastResults& results);
Page forecast_page(const ForecastResults& results);

}  // namespace halocline::report
