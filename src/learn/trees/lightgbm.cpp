#include "learn/trees/lightgbm.h"

#include <LightGBM/c_api.h>

#include <algorithm>
#include <cstdint>
#include <format>
#include <map>
#include <span>
#include <string>

#include "core/error.h"
#include "core/text.h"
#include "learn/trees/tree_predictor.h"

namespace halocline {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;
/// One tree of LightGBM's text format: lists of numbers by their key.
using TreeLists = std::map<std::string, std::vector<double>>;

void check(int status) {
  if (status != 0) fail("LightGBM failed: {}", LGBM_GetLastError());
}

/// Returns the model as text.
std::string train_lightgbm(const LightGbmOptions& options, const Binning& binning, const TrainingSet& rows,
                           Random random) {
  std::vector<float> bins;
  for (const std::uint8_t bin : binning.bin_rows(rows.features))
    bins.push_back(bin == 0 ? std::nanf("") : static_cast<float>(bin));
  // One thread gives one answer, and the caller runs several fits at once.
  const std::string parameters = std::format(
      "objective=regression verbosity=-1 num_threads=1 force_col_wise=true feature_pre_filter=false "
      "enable_bundle=false "
      "learning_rate={} num_leaves={} max_depth={} min_data_in_leaf={} feature_fraction={} seed={}",
      options.learning_rate, options.leaves, options.max_depth, options.min_samples_leaf, options.column_share,
      random.below(1 << 30, 0));
  const auto count = static_cast<int>(rows.features.rows());
  void* made = nullptr;
  check(LGBM_DatasetCreateFromMat(bins.data(), C_API_DTYPE_FLOAT32, count, static_cast<int>(binning.columns()), 1,
                                  parameters.c_str(), nullptr, &made));
  const Handle dataset(made, LGBM_DatasetFree);
  check(LGBM_DatasetSetField(dataset.get(), "label", rows.targets.data(), count, C_API_DTYPE_FLOAT32));
  check(LGBM_BoosterCreate(dataset.get(), parameters.c_str(), &made));
  const Handle booster(made, LGBM_BoosterFree);
  int finished = 0;
  for (Index tree = 0; tree < options.trees; ++tree) check(LGBM_BoosterUpdateOneIter(booster.get(), &finished));

  std::string text;
  for (std::int64_t length = 1 << 20; std::ssize(text) < length;) {
    text.resize(length);
    check(LGBM_BoosterSaveModelToString(booster.get(), 0, -1, 0, std::ssize(text), &length, text.data()));
  }
  return text.substr(0, text.find("end of trees"));
}

void append_lightgbm_tree(TreeLists& tree, TreeEnsemble& ensemble) {
  const auto root = static_cast<std::int32_t>(ensemble.nodes.size());
  ensemble.roots.push_back(root);
  // Leaves are numbered -1, -2 and so on.
  std::vector<Index> order = {tree["split_feature"].empty() ? -1 : 0};
  for (std::size_t next = 0; next < order.size(); ++next) {
    const Index node = order[next];
    if (node < 0) {
      ensemble.nodes.push_back({.value = static_cast<float>(tree["leaf_value"].at(-node - 1))});
      continue;
    }
    const auto whole = [&](const char* key) { return static_cast<Index>(std::min(tree[key].at(node), 1e9)); };
    // Bit 1 sends missing values left, and bit 3 says that training saw some.
    const bool missing_goes_right = (whole("decision_type") & 0b1010) == 0b1000;
    ensemble.gains.at(whole("split_feature")) += tree["split_gain"].at(node);
    ensemble.nodes.push_back({static_cast<std::int16_t>(whole("split_feature")),
                              static_cast<std::uint8_t>(std::clamp<Index>(whole("threshold"), 0, 255)),
                              missing_goes_right, root + static_cast<std::int32_t>(order.size()), 0});
    order.insert(order.end(), {whole("left_child"), whole("right_child")});
  }
}

TreeEnsemble trees_in(const std::string& model, Index columns) {
  TreeEnsemble ensemble{.gains = std::vector<double>(columns)};
  TreeLists tree;
  for (const std::string& line : split(model, "\n")) {
    const std::vector<std::string> words = split(line, "= ");
    std::vector<double>& numbers = tree[words.front()] = {};
    // The only word among the numbers is an infinite threshold.
    for (const std::string& word : std::span(words).subspan(1)) numbers.push_back(parse_number(word).value_or(255));
    if (words.front() == "shrinkage") append_lightgbm_tree(tree, ensemble);
  }
  return ensemble;
}

}  // namespace

std::vector<Setting> LightGbmOptions::declared() const {
  return {Setting::integer("trees", trees, 1, 10000, "The number of trees"),
          Setting::real("learning_rate", learning_rate, 0.001, 1, "The share of each tree that is kept"),
          Setting::integer("leaves", leaves, 2, 1024, "The most leaves of a tree"),
          Setting::integer("max_depth", max_depth, 1, 64, "The depth of a tree"),
          Setting::integer("min_samples_leaf", min_samples_leaf, 1, 1000000, "The fewest rows in a leaf"),
          Setting::real("column_share", column_share, 0.05, 1, "The share of features that each tree sees")};
}

LightGbmOptions LightGbmOptions::from(const Settings& settings) {
  return {settings.integer("trees"),     settings.real("learning_rate"),       settings.integer("leaves"),
          settings.integer("max_depth"), settings.integer("min_samples_leaf"), settings.real("column_share")};
}

std::unique_ptr<const Predictor> LightGbm::fit_here(TrainingSet rows, Random random) const {
  const Standardiser target = Standardiser::of(rows.targets);
  std::ranges::transform(rows.targets, rows.targets.begin(), target);
  Binning binning = Binning::fit({}, rows, 256, random.branch(0));
  TreeEnsemble trees = trees_in(train_lightgbm(options_, binning, rows, random.branch(1)), binning.columns());
  return std::make_unique<TreePredictor>(std::move(binning), std::move(trees), target.mean, target.deviation);
}

std::unique_ptr<const Predictor> LightGbm::load(const Archive& archive) const { return TreePredictor::load(archive); }

}  // namespace halocline
