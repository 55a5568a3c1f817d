#include "series/gapfill/station_models.h"

#include <algorithm>
#include <format>

#include "core/assignment.h"
#include "core/error.h"
#include "core/text.h"
#include "series/gapfill/gapboost.h"
#include "series/gapfill/neighbour_model.h"

namespace halocline::series {

std::string checked_model_name(std::string_view name, std::vector<std::string> others) {
  for (const ModelKind& kind : model_kinds()) {
    if (kind.wavelengths.empty()) others.push_back(kind.name);
  }
  std::string lower = lowercase(trimmed(name));
  if (!std::ranges::contains(others, lower)) fail("there is no model '{}'; {}", name, suggestion(name, others));
  return lower;
}

StationModels::StationModels(bool best_subset) : best_subset_(best_subset), gapboost_(GapBoostOptions().declared()) {
  // Smaller leaves would make the forests of many stations outgrow the memory.
  for (const char* forest : {"random-forest", "extra-trees"})
    regressors_.assign(std::format("{}.min_samples_leaf=3", forest));
}

void StationModels::assign(std::string_view assignment) {
  const auto [owner, own_part, key] = Assignment(assignment);
  if (owner == kGapBoost) return gapboost_.assign(own_part);
  const bool own = owner.empty() && std::ranges::contains(gapboost_.all(), key, &Setting::name);
  if (own) gapboost_.assign(assignment);
  if (!own || ModelSettings::knows(key)) regressors_.assign(assignment);
}

std::unique_ptr<const StationModel> StationModels::fit(const mpi::Communicator& world, const std::string& name,
                                                       const Panel& panel, Random random) const {
  if (name == kGapBoost) return fit_gapboost(world, panel, GapBoostOptions::from(gapboost_), random);
  if (name == kInterpolation) return fit_gapboost(world, panel, {.boosting = std::nullopt}, random);
  return fit_neighbour_model(world, panel, name, regressors_, best_subset_, random);
}

std::unique_ptr<const StationModel> StationModels::load(const std::string& name, const Archive& archive,
                                                        const Panel& panel) {
  return name == kGapBoost || name == kInterpolation ? load_gapboost(archive, panel)
                                                     : load_neighbour_model(archive, panel, name);
}

}  // namespace halocline::series
