#pragma once

#include <vector>

#include "learn/regressor.h"

namespace halocline {

/// How much each column moves each row's prediction. A row's values and the base add up to its prediction.
struct Shap {
  double base = 0;
  Columns<double> values;
};

/// `background` is the rows that the model was trained on. Tree models get exact TreeSHAP (Lundberg et al. 2020) unless
/// they are very large. Others get Shapley values from random orders of the columns.
Shap shap_values(const Predictor& model, const Table& background, const Table& rows, Random random);

}  // namespace halocline
