#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/settings.h"
#include "learn/local_regressor.h"

namespace halocline {

struct SvrOptions {
  /// `quick` tries three widths and three costs, `study` the costs 1 to 15, and `none` takes the values below.
  std::string search = "quick";
  double cost = 3;
  /// The kernel's gamma times the number of columns.
  double gamma = 1;
  /// In deviations of the target.
  double epsilon = 0.1;
  Index rows = 5000;

  [[nodiscard]] std::vector<Setting> declared() const;
  static SvrOptions from(const Settings& settings);
};

/// Support vector regression with a Gaussian kernel, trained by libsvm on standardised columns and targets. Its search
/// is a five-fold cross-validation inside the rows that it is given.
class Svr final : public LocalRegressor {
 public:
  explicit Svr(SvrOptions options) : options_(std::move(options)) {}

  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;

 private:
  [[nodiscard]] std::unique_ptr<const Predictor> fit_here(TrainingSet rows, Random random) const override;

  SvrOptions options_;
};

}  // namespace halocline
