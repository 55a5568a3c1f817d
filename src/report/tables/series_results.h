#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "evaluate/scoring/table_scores.h"
#include "report/pages/page.h"
#include "report/plot/charts.h"

/// What `stations` and `forecast` have in common.
namespace halocline::report {

/// One model's answers to the rows of a trial.
struct Answers {
  std::string name;
  std::vector<float> values;
  /// Empty if it gave no intervals.
  std::vector<float> lower;
  std::vector<float> upper;
};

using RowChoice = std::function<bool(Index)>;

/// Values that the models did not see. NaN is not scored.
struct SeriesTrial {
  [[nodiscard]] const Answers& model(const std::string& name) const;
  [[nodiscard]] TableScores scores(const Answers& answers, const RowChoice& choice = {}) const;
  /// The share of observations inside their interval.
  [[nodiscard]] double coverage(const Answers& answers, const RowChoice& choice = {}) const;
  /// The observed rows that are chosen.
  [[nodiscard]] std::vector<Index> rows(const RowChoice& choice = {}) const;

  /// Days since 1970.
  std::vector<double> days;
  std::vector<float> observed;
  std::vector<Answers> models;
};

struct SeriesSubject {
  [[nodiscard]] std::string label() const { return with_units(variable, units); }
  /// Empty if no rule was applied.
  [[nodiscard]] std::optional<Section> quality_section() const;

  std::string variable;
  std::string units;
  /// Each rule of quality control, and what it removed.
  std::vector<std::pair<std::string, Index>> removed;
};

Figure error_bars(const SeriesSubject& subject, const SeriesTrial& trial);
Figure compute_scatter(const SeriesSubject& subject, const SeriesTrial& trial, const Answers& answers);

}  // namespace halocline::report
