#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "learn/regressor.h"
#include "learn/trees/binning.h"
#include "learn/trees/tree_scorer.h"

namespace halocline {

/// Predicts `offset + scale * (the sum of the trees)`.
class TreePredictor final : public Predictor {
 public:
  TreePredictor(Binning binning, TreeEnsemble trees, float offset, float scale, std::optional<double> quantile = {})
      : binning_(std::move(binning)), scorer_(std::move(trees)), offset_(offset), scale_(scale), quantile_(quantile) {}

  /// With a quantile, it predicts as if every tree gave that quantile of their leaves.
  static std::unique_ptr<const TreePredictor> load(const Archive& archive, std::optional<double> quantile = {});

  [[nodiscard]] Index columns() const override { return binning_.columns(); }
  void predict(const Table& features, std::span<float> predictions) const override;
  void save(Archive& archive) const override;
  [[nodiscard]] std::vector<double> importance() const override { return scorer_.trees().gains; }

  [[nodiscard]] const Binning& binning() const { return binning_; }
  [[nodiscard]] const TreeEnsemble& trees() const { return scorer_.trees(); }
  [[nodiscard]] float scale() const { return scale_; }

 private:
  Binning binning_;
  TreeScorer scorer_;
  float offset_;
  float scale_;
  std::optional<double> quantile_;
};

}  // namespace halocline
