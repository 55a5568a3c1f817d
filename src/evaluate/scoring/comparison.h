#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "evaluate/gap_filler.h"
#include "evaluate/scoring/scorecard.h"
#include "evaluate/scoring/sensor_steps.h"

namespace halocline {

using EstimateAt = std::function<Estimate(Index layer, Index pixel)>;

/// A fitted method with intervals of any kind.
struct FittedCandidate {
  /// Collective.
  std::function<void(const Observations&, const Targets&, const std::function<void(Slab, const EstimateAt&)>&)>
      predict_slabs;
  std::vector<Importance> importance;
};

/// A method with the intervals that `fill` gives it. Collective.
FittedCandidate fit_candidate(const GapFiller& filler, const Observations& observations, double level, Random random);

/// A method whose bounds are the estimates of two further models.
FittedCandidate bounded_by(const std::shared_ptr<const FillModel>& model, const std::shared_ptr<const FillModel>& lower,
                           const std::shared_ptr<const FillModel>& upper);

/// How one method did.
struct MethodResult {
  std::string name;
  std::string settings;
  /// For fitting, calibrating and estimating the hidden cells.
  double seconds = 0;
  Scorecard card;
  std::vector<Scorecard::Pair> sample;
  std::vector<Importance> importance;
  /// For each space, and each of the exam's groups.
  std::array<std::vector<Score>, 2> scores;
  /// The share of the resamples of dates in which it has the least error.
  double wins = kMissing;
  /// Without the further sensors, where there are any.
  double rmse_alone = kMissing;
  std::vector<SensorStep> steps;

  [[nodiscard]] const Score& score(Space space = Space::transformed, Index group = 0) const {
    return scores.at(std::to_underlying(space))[group];
  }
  /// The share of the error that the further sensors remove.
  [[nodiscard]] double gain() const { return 1 - (score().value.rmse / rmse_alone); }
};

struct ScoredCandidate {
  MethodResult result;
  FittedCandidate candidate;
};

/// Fits a method with `fit`, and scores it. With further sensors it also does so without them. Collective.
ScoredCandidate evaluate_candidate(const TestSet& test_set,
                                   const std::function<FittedCandidate(const Observations&)>& fit, Random random);

/// Puts the least error first, and counts the wins.
void rank_methods(std::vector<MethodResult>& results, Random random);

}  // namespace halocline
