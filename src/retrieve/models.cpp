#include "retrieve/models.h"

#include <algorithm>

#include "core/assignment.h"
#include "core/error.h"
#include "core/text.h"
#include "learn/blend.h"
#include "learn/kernel/knn.h"
#include "learn/kernel/svr.h"
#include "learn/linear/curves.h"
#include "learn/neural/lstm.h"
#include "learn/neural/marquardt.h"
#include "learn/neural/perceptron.h"
#include "learn/studies/anfis.h"
#include "learn/studies/gmdh.h"
#include "learn/studies/swarm_lstm.h"
#include "learn/trees/boosting.h"
#include "learn/trees/cart.h"
#include "learn/trees/forest.h"
#include "learn/trees/lightgbm.h"
#include "learn/trees/ordered_boosting.h"

namespace halocline {
namespace {

template <class Model, class Options>
ModelKind get_kind(const char* name, const char* summary, const Options& defaults, bool by_default = true) {
  return {.name = name,
          .summary = summary,
          .settings = defaults.declared(),
          .make = [](const Settings& settings) { return std::make_unique<Model>(Options::from(settings)); },
          .by_default = by_default};
}

ModelKind curve(std::string name, std::string summary, Index degree, bool exponential = false) {
  return {std::move(name),
          std::move(summary),
          {Setting::choice("inputs", "all", {"all", "best"}, "All features, or the best correlated; best with bands")},
          [=](const Settings& settings) {
            return std::make_unique<Curve>(CurveOptions{degree, exponential, settings.text("inputs") == "best"});
          }};
}

ModelKind ratio(std::string name, std::string summary, std::vector<double> wavelengths,
                const std::vector<double>& published = {}) {
  return {std::move(name),
          std::move(summary),
          {},
          [=](const Settings&) { return std::make_unique<Curve>(CurveOptions{.degree = 4, .published = published}); },
          std::move(wavelengths)};
}

ModelKind forest(std::string name, std::string summary, ForestOptions::Kind kind) {
  return {std::move(name), std::move(summary), ForestOptions{.trees = 150}.declared(),
          [=](const Settings& settings) { return std::make_unique<Forest>(ForestOptions::from(kind, settings)); }};
}

}  // namespace

const std::vector<ModelKind>& model_kinds() {
  static const std::vector<ModelKind> kinds = {
      curve("linear", "least squares", 1),
      curve("quadratic", "a polynomial of degree 2", 2),
      curve("cubic", "a polynomial of degree 3", 3),
      curve("exponential", "a exp(b x)", 1, true),
      ratio("oc4me", "OLCI's band ratio for chlorophyll, with its published coefficients", {443, 490, 510, 560},
            {0.4502748, -3.259491, 3.522731, -3.359422, 0.949586}),
      ratio("oc4", "the brightest of 443, 490 and 510 nm over green, refitted", {443, 490, 510, 560}),
      ratio("oc3", "the brighter of 443 and 490 nm over green, refitted", {443, 490, 560}),
      get_kind<Svr>("svr", "support vector regression with a Gaussian kernel", SvrOptions()),
      get_kind<Perceptron>("network", "two layers of 32 sigmoid units, stopped early", PerceptronOptions()),
      get_kind<Knn>("knn", "the mean of the nearest rows; only when it is named", KnnOptions(), false),
      forest("random-forest", "trees on bootstrap samples", ForestOptions::Kind::random_forest),
      forest("extra-trees", "trees with random cuts", ForestOptions::Kind::extra_trees),
      get_kind<Boosting>(
          "xgboost", "boosted trees, by XGBoost",
          BoostingOptions{.trees = 300, .learning_rate = 0.04, .max_depth = 4, .column_share = 0.5, .bins = 128}),
      get_kind<LightGbm>("lightgbm", "boosted trees that grow leaf by leaf, by LightGBM", LightGbmOptions()),
      get_kind<OrderedBoosting>("catboost", "ordered boosting on symmetric trees", OrderedBoostingOptions()),
      get_kind<Marquardt>("mlp", "ten units, trained by Levenberg-Marquardt", MarquardtOptions(), false),
      get_kind<Anfis>("anfis", "fuzzy rules with linear conclusions", AnfisOptions(), false),
      get_kind<Gmdh>("gmdh", "layers of quadratics in two inputs, grown while they help", GmdhOptions(), false),
      {"ngmdh-tfwo",
       "the same with powers, found by a swarm",
       GmdhOptions{.swarm = SwarmOptions{12, 20}}.declared(),
       [](const Settings& settings) { return std::make_unique<Gmdh>(GmdhOptions::from(settings)); },
       {},
       {},
       false},
      {"lstm",
       "a recurrent network; the features are its steps, the oldest first",
       LstmOptions().declared(),
       [](const Settings& settings) { return std::make_unique<Lstm>(LstmOptions::from(settings, 0)); },
       {},
       {},
       false},
      get_kind<SwarmLstm>("lstm-tfwo", "a small one, whose weights a swarm finds", SwarmLstmOptions(), false),
      get_kind<Cart>("cart", "one tree with a linear regression in each leaf", CartOptions(), false),
      {.name = "blend",
       .summary = "the mean of svr, extra-trees and xgboost",
       .members = {"svr", "extra-trees", "xgboost"}},
  };
  return kinds;
}

const ModelKind& find_model_kind(std::string_view name) {
  std::vector<std::string> names;
  for (const ModelKind& kind : model_kinds()) {
    if (kind.name == lowercase(name)) return kind;
    names.push_back(kind.name);
  }
  fail("there is no model '{}'; {}", name, suggestion(name, names));
}

ModelSettings::ModelSettings() {
  for (const ModelKind& kind : model_kinds()) settings_.emplace(kind.name, kind.settings);
}

void ModelSettings::assign(std::string_view assignment) {
  const auto [owner, own_part, key] = Assignment(assignment);
  if (!owner.empty()) return settings_.at(find_model_kind(owner).name).assign(own_part);
  std::vector<std::string> keys;
  for (auto& [model, settings] : settings_) {
    for (const Setting& setting : find_model_kind(model).settings) {
      if (setting.name == key) settings.assign(assignment);
      if (!std::ranges::contains(keys, setting.name)) keys.push_back(setting.name);
    }
  }
  if (!std::ranges::contains(keys, key)) fail("no model has a setting '{}'; {}", key, suggestion(key, keys));
}

std::shared_ptr<const Regressor> ModelSettings::make(const std::string& model) const {
  const ModelKind& kind = find_model_kind(model);
  if (kind.make) return kind.make(settings_.at(kind.name));
  std::vector<std::shared_ptr<const Regressor>> members;
  members.reserve(kind.members.size());
  for (const std::string& member : kind.members) members.push_back(make(member));
  return std::make_shared<Blend>(std::move(members));
}

Index ModelSettings::get_steps(const std::string& model) const {
  const ModelKind& kind = find_model_kind(model);
  return std::ranges::contains(kind.settings, "steps", &Setting::name) ? settings_.at(kind.name).integer("steps") : 0;
}

bool ModelSettings::knows(std::string_view key) {
  return std::ranges::any_of(
      model_kinds(), [&](const ModelKind& kind) { return std::ranges::contains(kind.settings, key, &Setting::name); });
}

std::string ModelSettings::describe(const std::string& model) const {
  const ModelKind& kind = find_model_kind(model);
  return kind.settings.empty() ? joined(kind.members, " + ") : settings_.at(kind.name).describe();
}

}  // namespace halocline
