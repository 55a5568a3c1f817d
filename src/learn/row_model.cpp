#include "learn/row_model.h"

#include <algorithm>
#include <cmath>

namespace halocline {

DenseRows::DenseRows(const TrainingSet& set, Range rows) : columns(set.features.columns()) {
  for (Index row = rows.first; row < rows.last; ++row) {
    for (Index column = 0; column < columns; ++column) values.push_back(set.features.data(column)[row]);
    targets.push_back(set.targets[row]);
  }
}

PartedRows PartedRows::of(const TrainingSet& all, Index max_rows, Random random) {
  constexpr Index kMinChecking = 5;
  TrainingSet rows = draw_sample(all, max_rows, random);
  const Index count = rows.features.rows();
  const Index checking = count / 5 < kMinChecking ? 0 : count / 5;
  Scaling scaling = Scaling::take_from(rows);
  return {std::move(scaling), DenseRows(rows, {checking, count}),
          DenseRows(rows, {0, checking > 0 ? checking : count})};
}

double squared_error(RowFunction function, const RowFormula& formula, const DenseRows& rows) {
  double sum = 0;
  for (Index row = 0; row < rows.size(); ++row) sum += std::pow(function(formula, rows[row]) - rows.targets[row], 2);
  return sum;
}

void RowPredictor::predict(const Table& features, std::span<float> predictions) const {
  // In deviations of the target. Polynomials run away outside their rows.
  constexpr double kFurthest = 100;
  std::vector<double> values(columns());
  for (Index row = 0; row < features.rows(); ++row) {
    for (Index column = 0; column < columns(); ++column)
      values[column] = scaling_.columns[column](features.data(column)[row]);
    predictions[row] =
        scaling_.target.restored(static_cast<float>(std::clamp(function_(formula_, values), -kFurthest, kFurthest)));
  }
}

void RowPredictor::save(Archive& archive) const {
  scaling_.save(archive);
  archive.put("shape", formula_.shape);
  archive.put("weights", formula_.weights);
}

std::unique_ptr<const RowPredictor> RowPredictor::load(const Archive& archive, RowFunction function,
                                                       bool (*valid)(const RowFormula&, Index)) {
  Scaling scaling = Scaling::load(archive);
  RowFormula formula{archive.get<Index>("shape"), archive.get<double>("weights")};
  Archive::require(valid(formula, std::ssize(scaling.columns)), "weights");
  return std::make_unique<RowPredictor>(std::move(scaling), std::move(formula), function);
}

}  // namespace halocline
