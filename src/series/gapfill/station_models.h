#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "retrieve/models.h"
#include "series/gapfill/station_model.h"

namespace halocline::series {

constexpr std::string_view kGapBoost = "gapboost";
constexpr std::string_view kInterpolation = "interpolation";

/// The name as the table of regressors spells it, or as `others` do. Band ratios are not for series.
std::string checked_model_name(std::string_view name, std::vector<std::string> others);

/// Every way to fill a station, with its settings: `gapboost`, `interpolation`, and the regressors.
class StationModels {
 public:
  explicit StationModels(bool best_subset);

  /// Takes `MODEL.KEY=VALUE`, or `KEY=VALUE` for every model that has such a setting.
  void assign(std::string_view assignment);
  [[nodiscard]] const Settings& gapboost() const { return gapboost_; }

  /// Collective.
  [[nodiscard]] std::unique_ptr<const StationModel> fit(const mpi::Communicator& world, const std::string& name,
                                                        const Panel& panel, Random random) const;
  static std::unique_ptr<const StationModel> load(const std::string& name, const Archive& archive, const Panel& panel);

 private:
  bool best_subset_;
  Settings gapboost_;
  ModelSettings regressors_;
};

}  // namespace halocline::series
