#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evaluate/masking/table_splits.h"
#include "retrieve/retrieval.h"
#include "retrieve/train/feature_plan.h"

namespace halocline {

constexpr std::string_view kPlaceAndTime = "baseline";

/// The named models, or else the usual ones, and then the baseline. Those that lack a band are left out with a note.
std::vector<Learner> learners_for(std::span<const std::string> names, const ModelSettings& settings,
                                  const FeaturePlan& plan, const Target& target);

/// A fold, with the features that were chosen on its training rows.
struct Round {
  Fold fold;
  std::vector<Feature> features;
};

/// For each learner and then each round, the estimates for its test rows by a model that was fitted to its training
/// rows. They are in the target's transform. Collective.
using HeldOut = std::vector<std::vector<std::vector<float>>>;
HeldOut cross_validate_models(const mpi::Communicator& world, const Samples& samples, std::span<const Learner> learners,
                              const ModelSettings& settings, std::span<const Round> rounds, Random random);

/// The lags among the features, ascending.
std::vector<Index> get_lags(const FeaturePlan& plan);
/// The features that have this lag, or none.
std::vector<Feature> features_at_lag(const FeaturePlan& plan, Index lag);

}  // namespace halocline
