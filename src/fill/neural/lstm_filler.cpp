#include "fill/neural/lstm_filler.h"

#include <algorithm>
#include <utility>

#include "fill/baselines/study_filler.h"
#include "fill/features/tabular.h"
#include "fill/merged.h"
#include "fill/neural/masking_augmentation.h"
#include "fill/neural/network_features.h"
#include "fill/neural/presets.h"
#include "fill/neural/sequences.h"
#include "learn/linear/linear_start.h"
#include "learn/neural/lstm.h"

namespace halocline {
namespace {

/// With fewer rows, a network would add more noise than skill.
constexpr Index kMinRows = 1000;

std::vector<Setting> declare_lstm_settings(const LstmOptions& network, const MaskingAugmentation& augmentation) {
  std::vector<Setting> settings = network.declared();
  std::ranges::copy(augmentation.declared(), std::back_inserter(settings));
  return settings;
}

Presets list_lstm_presets() {
  return {declare_lstm_settings({.steps = 4,
                                 .hidden = 16,
                                 .layers = 1,
                                 .dense = 32,
                                 .patience = 3,
                                 .training = {.epochs = 3, .batch = 512, .learning_rate = 0.003}},
                                {.examples = 150000, .max_rounds = 24, .shrinkage = 0.6}),
          declare_lstm_settings({.steps = 24,
                                 .hidden = 384,
                                 .layers = 2,
                                 .dropout = 0.25,
                                 .patience = 5,
                                 .training = {.epochs = 50, .batch = 256, .learning_rate = 3e-4, .anneal = false}},
                                {.examples = 50000, .max_rounds = 8, .mirrors = false})};
}

class PrefilledModel final : public FillModel {
 public:
  PrefilledModel(std::shared_ptr<const FillModel> prefill, std::unique_ptr<const FillModel> network)
      : prefill_(std::move(prefill)), network_(std::move(network)) {}

  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override {
    network_->predict_slabs(observations, targets, consume);
  }

  void save(Archive& archive) const override {
    Archive part;
    prefill_->save(part);
    archive.put_part("prefill", part);
    network_->save(archive);
  }

 private:
  std::shared_ptr<const FillModel> prefill_;
  std::unique_ptr<const FillModel> network_;
};

class LstmFiller final : public GapFiller {
 public:
  explicit LstmFiller(const Settings& settings)
      : sequences_{.steps = settings.integer("steps"), .absolute = is_study(settings)},
        options_(LstmOptions::from(settings, sequences_.channels())),
        augmentation_(MaskingAugmentation::from(settings)),
        trees_(is_study(settings) ? study_xgboost(Settings(study_xgboost_settings())) : nullptr) {
    // A missing plug-in should be reported before any work is done.
    networks();
  }

  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& observations, Random random) const override {
    // Neighbouring cells teach much the same, so it pays to hide several times the rows that are kept.
    const Index rounds = augmentation_.rounds(observations, 4 * augmentation_.examples);
    std::vector<Split> training_splits;
    augmentation_.run(observations, rounds, random.branch(0), [&](Split training_split, Random draws) {
      training_split.hidden = draw_sample(training_split.hidden, augmentation_.examples / rounds, draws);
      training_splits.push_back(std::move(training_split));
    });
    const std::shared_ptr<const FillModel> prefill =
        trees_ ? trees_->fit(observations, random.branch(-1)) : first_guess_model(network_features);
    return std::make_unique<PrefilledModel>(
        prefill, fit_tabular(features(prefill), network(), std::move(training_splits), kMinRows, random.branch(-2)));
  }

  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& archive) const override {
    const std::shared_ptr<const FillModel> prefill =
        trees_ ? trees_->load(archive.part("prefill")) : first_guess_model(network_features);
    return std::make_unique<PrefilledModel>(prefill, load_tabular(features(prefill), network(), archive));
  }

  [[nodiscard]] bool reuses_calibration_model() const override { return true; }

 private:
  [[nodiscard]] LinearStart network() const {
    return {0, std::make_shared<Lstm>(options_), static_cast<float>(augmentation_.shrinkage)};
  }

  [[nodiscard]] FeatureChoice features(std::shared_ptr<const FillModel> prefill) const {
    Sequences sequences = sequences_;
    sequences.prefill = std::move(prefill);
    return [sequences, options = options_](const Observations& observations) {
      FeatureSet chosen = sequences.after(sequences.absolute ? FeatureSet() : network_features(observations));

      chosen.needs.bytes += Lstm(options).predict_bytes(chosen.columns());
      return chosen;
    };
  }

  Sequences sequences_;
  LstmOptions options_;
  MaskingAugmentation augmentation_;
  /// The study's prefill. Without it, cloudboost's first guess serves.
  std::unique_ptr<const GapFiller> trees_;
};

}  // namespace

std::vector<Setting> lstm_settings() { return list_lstm_presets().declared(); }

std::unique_ptr<const GapFiller> lstm_filler(const Settings& settings) {
  auto filler = std::make_unique<LstmFiller>(list_lstm_presets().resolved(settings));
  return is_study(settings) ? on_merged_sensors(std::move(filler)) : std::move(filler);
}

}  // namespace halocline
