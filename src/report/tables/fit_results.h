#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "evaluate/scoring/table_scores.h"
#include "learn/trees/shap.h"
#include "prepare/transform.h"

/// What `fit` found. Floats are in the target's transform.
namespace halocline::report {

struct ModelResult {
  std::string name;
  std::string settings;
  std::vector<float> predicted;
  TableScores scores{};
};

/// Every model's predictions for the rows that a split held out.
struct SplitResults {
  struct Row {
    Index line;
    Index repeat;
    Index fold;
    /// In the target's own units.
    double observed;
  };

  [[nodiscard]] const ModelResult& model(const std::string& requested) const {
    return *std::ranges::find(models, requested, &ModelResult::name);
  }

  std::string name;
  std::vector<Row> rows;
  std::vector<float> observed;
  /// The best first.
  std::vector<ModelResult> models;
};

struct FeatureResult {
  std::string name;
  double pearson;
  double spearman;
  /// The folds whose selection kept it, and whether that on all rows did.
  Index folds;
  bool selected;
};

/// The saved model on some of its rows.
struct Explanation {
  Transform transform = Transform::none;
  std::vector<std::string> names;
  std::vector<Index> lines;
  Table values;
  Shap shap;
  std::vector<float> predictions;
};

struct FitResults {
  std::string table;
  std::string target;
  std::string units;
  Transform transform = Transform::none;
  Index rows = 0;
  /// In the target's own units. Empty for thirds.
  std::vector<double> range_edges;
  /// The first chose the best model.
  std::vector<SplitResults> splits;
  std::string best;
  /// Named by their lag, the best first.
  std::vector<SplitResults> lags;
  std::vector<FeatureResult> features;
  Explanation explanation;
};

}  // namespace halocline::report
