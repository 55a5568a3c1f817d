#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "learn/trees/tree_ensemble.h"

namespace halocline {

/// Throws XGBoost's last error unless `status` is 0.
void check_xgboost(int status);
/// Keeps XGBoost's own messages out of the log, on the calling thread.
void silence_xgboost();

/// Whether each split learns which way missing values go. Taking them as the lowest bin trains faster.
enum class Missing : std::uint8_t { lowest, learned };

/// One of our columns as XGBoost gets it. Its own handling of missing values makes a table sparse, and training half as
/// fast. Giving it a column twice, with them lowest and highest, lets it choose among the same splits.
struct DenseColumn {
  std::int16_t column;
  /// The bin that missing values take above all others, or 0 if they stay lowest.
  std::uint8_t top;
};

/// XGBoost's trainer, on rows that are already binned. While an `XgboostCollective` is up, the constructor and `boost`
/// are collective among its workers.
class XgboostBooster {
 public:
  /// `rows` holds a byte for each column, row after row. `bins` is the number of bins in each column. `complete` lists
  /// the columns that no worker has a missing value in.
  XgboostBooster(std::span<const std::uint8_t> rows, std::span<const Index> bins, Missing missing,
                 const std::map<std::string, std::string>& parameters, std::span<const Index> complete = {});

  /// The sum of the trees so far, for each training row. Valid until the next call.
  [[nodiscard]] std::span<const float> training_predictions();
  /// Adds one tree.
  void boost(std::span<const float> gradients, std::span<const float> hessians);

  [[nodiscard]] TreeEnsemble trees() const;
  /// Our rows of bins as XGBoost takes them.
  [[nodiscard]] std::vector<std::uint8_t> dense(std::span<const std::uint8_t> rows) const;

  /// XGBoost's own predictor: the reference for `TreeScorer`. `rows` holds what `dense` gives.
  [[nodiscard]] std::vector<float> predict(std::span<const float> rows) const;

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;
  Handle quantile_matrix(std::span<const std::uint8_t> rows, void* reference) const;

  Index columns_;
  std::vector<DenseColumn> dense_;
  Handle matrix_;
  Handle booster_;
  int rounds_ = 0;
};

}  // namespace halocline
