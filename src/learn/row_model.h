#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "learn/local_regressor.h"

/// What small models share that work on one standardised row at a time.
namespace halocline {

/// Standardised rows, one after the other.
struct DenseRows {
  DenseRows(const TrainingSet& set, Range rows);

  [[nodiscard]] Index size() const { return std::ssize(targets); }
  [[nodiscard]] std::span<const double> operator[](Index row) const {
    return std::span(values).subspan(row * columns, columns);
  }

  Index columns;
  std::vector<double> values;
  std::vector<double> targets;
};

/// At most some rows, standardised and shuffled, of which a part is kept back to stop the training.
struct PartedRows {
  static PartedRows of(const TrainingSet& all, Index max_rows, Random random);

  Scaling scaling;
  DenseRows training;
  /// The same as the training rows, if there are very few.
  DenseRows checking;
};

/// A model as plain numbers, and the function that reads them.
struct RowFormula {
  std::vector<Index> shape;
  std::vector<double> weights;
};
using RowFunction = double (*)(const RowFormula&, std::span<const double>);

double squared_error(RowFunction function, const RowFormula& formula, const DenseRows& rows);

class RowPredictor final : public Predictor {
 public:
  RowPredictor(Scaling scaling, RowFormula formula, RowFunction function)
      : scaling_(std::move(scaling)), formula_(std::move(formula)), function_(function) {}
  /// `valid` says whether a formula fits a number of columns.
  static std::unique_ptr<const RowPredictor> load(const Archive& archive, RowFunction function,
                                                  bool (*valid)(const RowFormula&, Index));

  [[nodiscard]] Index columns() const override { return std::ssize(scaling_.columns); }
  void predict(const Table& features, std::span<float> predictions) const override;
  void save(Archive& archive) const override;

 private:
  Scaling scaling_;
  RowFormula formula_;
  RowFunction function_;
};

/// `weights[0]`, and the row times the weights that follow it.
inline double affine(const double* weights, std::span<const double> row) {
  double sum = *weights;
  for (const double value : row) sum += *++weights * value;
  return sum;
}

}  // namespace halocline
