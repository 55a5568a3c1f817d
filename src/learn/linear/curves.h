#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/settings.h"
#include "learn/local_regressor.h"

namespace halocline {

struct CurveOptions {
  /// From 1, which is multiple linear regression, to 4.
  Index degree = 1;
  /// Fits the exponential of the polynomial.
  bool exponential = false;
  /// Uses only the column that correlates best with the target.
  bool best_input = false;
  /// The weights of the first column's powers, from the constant up. If there are any, nothing is fitted.
  std::vector<double> published;
};

/// A polynomial by least squares. Products of different columns join in where the rows can bear them.
class Curve final : public LocalRegressor {
 public:
  explicit Curve(CurveOptions options) : options_(std::move(options)) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  CurveOptions options_;
};

}  // namespace halocline
