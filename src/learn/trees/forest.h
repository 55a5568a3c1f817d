#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/settings.h"
#include "learn/regressor.h"

namespace halocline {

/// The defaults are those of the Chesapeake study.
struct ForestOptions {
  enum class Kind : std::uint8_t {
    /// The best cut of each column, on a bootstrap sample.
    random_forest,
    /// One random cut of each column, on all rows.
    extra_trees,
  };
  Kind kind = Kind::random_forest;
  Index trees = 300;
  Index max_depth = 20;
  Index min_samples_split = 2;
  Index min_samples_leaf = 1;
  /// `all`, `sqrt` or `log2`.
  std::string max_features = "all";
  /// Makes a loaded model predict this quantile of its trees, and not their mean.
  std::optional<double> quantile;

  [[nodiscard]] std::vector<Setting> declared() const;
  static ForestOptions from(Kind kind, const Settings& settings);
};

/// Averaged regression trees. Every rank holds all rows, and grows its share of the trees.
class Forest final : public Regressor {
 public:
  explicit Forest(ForestOptions options) : options_(std::move(options)) {}

  [[nodiscard]] std::unique_ptr<const Predictor> fit(const mpi::Communicator& world, TrainingSet rows,
                                                     Random random) const override;
  [[nodiscard]] std::unique_ptr<const Predictor> load(const Archive& archive) const override;
  [[nodiscard]] Index fit_bytes(Index rows, Index all_rows, Index columns) const override;

 private:
  ForestOptions options_;
};

}  // namespace halocline
