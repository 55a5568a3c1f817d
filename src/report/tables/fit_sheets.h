#pragma once

#include <array>
#include <string>
#include <vector>

#include "io/table/csv_writer.h"
#include "report/tables/fit_results.h"

/// The tables that `fit` writes as CSV and shows in its page.
namespace halocline::report {

struct Sheet {
  [[nodiscard]] std::string csv() const;

  std::vector<std::string> header;
  std::vector<std::vector<io::CsvWriter::Cell>> rows;
};

Sheet metrics_sheet(const FitResults& results);
Sheet ranges_sheet(const FitResults& results);
Sheet predictions_sheet(const FitResults& results);
Sheet features_sheet(const FitResults& results);
Sheet lags_sheet(const FitResults& results);
Sheet shap_sheet(const FitResults& results);

struct SheetKind {
  const char* file;
  Sheet (*make)(const FitResults&);
};

constexpr std::array<SheetKind, 6> kFitSheets = {{{"metrics.csv", metrics_sheet},
                                                  {"metrics_by_range.csv", ranges_sheet},
                                                  {"predictions.csv", predictions_sheet},
                                                  {"features.csv", features_sheet},
                                                  {"lags.csv", lags_sheet},
                                                  {"shap.csv", shap_sheet}}};

/// In the target's own units.
std::vector<float> in_own_units(Transform transform, std::vector<float> values);

}  // namespace halocline::report
