#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "learn/trees/boosting.h"
#include "series/gapfill/station_model.h"

namespace halocline::series {

struct GapBoostOptions {
  Index neighbours = 10;
  Index rows = 48000;
  /// Empty for plain interpolation, of which only the intervals are learned.
  std::optional<BoostingOptions> boosting = BoostingOptions{.trees = 60,
                                                            .learning_rate = 0.08,
                                                            .max_depth = 5,
                                                            .column_share = 0.6,
                                                            .min_child_weight = 50,
                                                            .bins = 64,
                                                            .learn_missing = false};

  [[nodiscard]] std::vector<Setting> declared() const;
  static GapBoostOptions from(const Settings& settings);
};

/// Interpolation, corrected by kriging from the neighbours, and then by a model that practised on gaps cut to the real
/// lengths. One model serves all stations. Collective.
std::unique_ptr<const StationModel> fit_gapboost(const mpi::Communicator& world, const Panel& panel,
                                                 const GapBoostOptions& options, Random random);
std::unique_ptr<const StationModel> load_gapboost(const Archive& archive, const Panel& panel);

}  // namespace halocline::series
