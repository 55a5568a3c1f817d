#include "retrieve/train/candidates.h"

#include <algorithm>
#include <format>
#include <optional>
#include <set>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "evaluate/scoring/table_tasks.h"

namespace halocline {
namespace {

std::vector<std::string> list_default_models(const FeaturePlan& plan, const Target& target) {
  std::vector<std::string> names;
  for (const ModelKind& kind : model_kinds()) {
    const bool fits_subject = kind.wavelengths.empty() || (plan.has_bands && target.floor == 0);
    if (kind.by_default && fits_subject && (kind.name != "oc4me" || lowercase(target.name).contains("chl")))
      names.push_back(kind.name);
  }
  return names;
}

std::optional<Index> get_lag(const FeaturePlan& plan, const Feature& feature) {
  return LaggedName::parse(plan.input_names[feature.inputs.front()]).lag;
}

}  // namespace

std::vector<Learner> learners_for(std::span<const std::string> names, const ModelSettings& settings,
                                  const FeaturePlan& plan, const Target& target) {
  std::vector<Learner> learners;
  for (const std::string& name :
       names.empty() ? list_default_models(plan, target) : std::vector(names.begin(), names.end())) {
    const ModelKind& kind = find_model_kind(name);
    if (std::ranges::contains(learners, kind.name, &Learner::name)) continue;
    // In logarithms an exponential is a line.
    const std::string made = kind.name == "exponential" && target.transform != Transform::none ? "linear" : kind.name;
    Learner learner{kind.name, made, settings.make(made), target.transform};
    if (!kind.wavelengths.empty()) {
      const std::optional<Feature> ratio = plan.band_ratio(kind.wavelengths);
      if (!ratio) {
        std::vector<std::string> needed;
        needed.reserve(kind.wavelengths.size());
        for (const double wavelength : kind.wavelengths) needed.push_back(std::format("{}", wavelength));
        log_info("{} is skipped: it needs bands near {} nm, named like rrs_443", kind.name, joined(needed));
        continue;
      }
      learner.transform = Transform::log10;
      learner.own_features = {*ratio};
    }
    learners.push_back(std::move(learner));
  }
  if (learners.empty()) fail("no model is left to fit; name others with --models");
  if (!plan.baseline.empty())
    learners.push_back(
        {std::string(kPlaceAndTime), "extra-trees", settings.make("extra-trees"), target.transform, plan.baseline});
  return learners;
}

HeldOut cross_validate_models(const mpi::Communicator& world, const Samples& samples, std::span<const Learner> learners,
                              const ModelSettings& settings, std::span<const Round> rounds, Random random) {
  // A blend's members are fitted once, also if they compete themselves.
  std::vector<Learner> fitted;
  std::vector<std::vector<Index>> parts(learners.size());
  for (std::size_t at = 0; at < learners.size(); ++at) {
    std::vector<Learner> members;
    for (const std::string& member : find_model_kind(learners[at].kind).members)
      members.push_back({member, member, settings.make(member), learners[at].transform});
    for (const Learner& member : members.empty() ? std::vector{learners[at]} : members) {
      parts[at].push_back(std::ranges::find(fitted, member.name, &Learner::name) - fitted.begin());
      if (parts[at].back() == std::ssize(fitted)) fitted.push_back(member);
    }
  }
  const Index count = std::ssize(fitted);
  const auto estimates = distributed_map(world, count * std::ssize(rounds), [&](Index task) {
    const Learner& learner = fitted[task % count];
    const auto& [fold, chosen] = rounds[task / count];
    return Retrieval(learner, samples, learner.own_features.empty() ? chosen : learner.own_features, fold.train,
                     random.branch(fold.repeat))
        .estimates(samples, fold.test);
  });

  HeldOut held_out(learners.size());
  for (std::size_t at = 0; at < learners.size(); ++at) {
    for (Index round = 0; round < std::ssize(rounds); ++round) {
      std::vector<float>& mean = held_out[at].emplace_back(rounds[round].fold.test.size());
      for (const Index part : parts[at]) {
        for (std::size_t row = 0; row < mean.size(); ++row)
          mean[row] += estimates[(round * count) + part][row] / static_cast<float>(parts[at].size());
      }
    }
  }
  return held_out;
}

std::vector<Index> get_lags(const FeaturePlan& plan) {
  std::set<Index> lags;
  for (const Feature& feature : plan.features) {
    if (const std::optional<Index> lag = get_lag(plan, feature)) lags.insert(*lag);
  }
  return {lags.begin(), lags.end()};
}

std::vector<Feature> features_at_lag(const FeaturePlan& plan, Index lag) {
  std::vector<Feature> features = plan.features;
  std::erase_if(features, [&](const Feature& feature) {
    return std::ranges::any_of(feature.inputs, [&](Index input) {
      return LaggedName::parse(plan.input_names[input]).lag.value_or(lag) != lag;
    });
  });
  return features;
}

}  // namespace halocline
