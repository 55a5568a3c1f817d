#include "fill/cloudboost/cloudboost.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "fill/cloudboost/cloud_features.h"
#include "fill/features/side_features.h"
#include "fill/features/tabular.h"
#include "learn/linear/linear_start.h"
#include "learn/trees/boosting.h"

namespace halocline {
namespace {

/// With fewer rows, trees would add more noise than skill.
constexpr Index kMinRows = 1000;
constexpr double kPixelsOfASea = 250000;
/// Neighbouring cells teach much the same, so it pays to hide several times the rows that are kept.
constexpr double kHiddenForEachRow = 6;
/// A round passes over the whole cube, however little of it is clear, and setting it up costs as much as some dates.
constexpr Index kPractisedCells = 100000000;
constexpr Index kDatesToStartUp = 30;
/// Beside more rounds than this, a pass for the calibration split alone costs little.
constexpr Index kMaxRoundsToShare = 4;

FeatureSet features(const Observations& observations) {
  return with_sensor_columns(with_covariate_columns(cloud_features(observations.causal()), observations), observations);
}

class Cloudboost final : public GapFiller {
 public:
  explicit Cloudboost(const Settings& settings)
      : trees_(std::make_shared<Boosting>(BoostingOptions::from(settings))),
        shrinkage_(static_cast<float>(settings.real("trust"))),
        sensor_shrinkage_(static_cast<float>(settings.real("sensor_trust"))),
        rows_(settings.integer("rows")),
        max_rounds_(settings.integer("rounds")),
        masking_{.share = settings.real("hidden_share"),
                 .whole_dates = settings.real("whole_dates"),
                 .generated = settings.real("generated_clouds"),
                 .spared_sensors = 0.5} {}

  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& observations, Random random) const override {
    return fit_tabular(features, regressor_for(observations), training_splits(observations, observations, random),
                       kMinRows, random.branch(-1));
  }

  /// The first augmentation round is held without the calibration split's cells, so one pass serves both.
  [[nodiscard]] std::optional<HoldoutPredictions> fit_with_holdout(const CalibrationSplit& calibration_split,
                                                                   Random random) const override {
    if (rounds_for(calibration_split.training_observations) > kMaxRoundsToShare) return std::nullopt;
    return fit_tabular_with_holdout(
        features, regressor_for(calibration_split.training_observations),
        training_splits(calibration_split.visible, calibration_split.training_observations, random),
        calibration_split.query_cells, kMinRows, random.branch(-1));
  }

  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& archive) const override {
    return load_tabular(features, LinearStart(kGuessTerms, trees_, shrinkage_), archive);
  }

  [[nodiscard]] bool reuses_calibration_model() const override { return true; }

 private:
  [[nodiscard]] LinearStart regressor_for(const Observations& observations) const {
    return {kGuessTerms, trees_, observations.sensors().empty() ? shrinkage_ : sensor_shrinkage_};
  }

  /// The first is drawn from `first`, and the others from `observations`. Collective.
  [[nodiscard]] std::vector<Split> training_splits(const Observations& first, const Observations& observations,
                                                   Random random) const {
    const Index rounds = rounds_for(observations);
    std::vector<Split> all;
    for (Index round = 0; round < rounds; ++round) {
      Split& training_split =
          all.emplace_back(hide_under_clouds(round == 0 ? first : observations, masking_, random.branch(2 * round)));
      training_split.hidden = draw_sample(training_split.hidden, std::llround(rows_for(observations)) / rounds,
                                          random.branch((2 * round) + 1));
    }
    return all;
  }

  /// A larger sea has more kinds of water to learn.
  [[nodiscard]] double rows_for(const Observations& observations) const {
    const double smoother = static_cast<double>(observations.domain().water_pixels) / kPixelsOfASea;
    return static_cast<double>(rows_) * std::sqrt(std::max(1.0, smoother));
  }

  [[nodiscard]] Index rounds_for(const Observations& observations) const {
    const double requested =
        kHiddenForEachRow * rows_for(observations) / (masking_.share * static_cast<double>(observations.count()));
    const Index cells = observations.domain().tiling.grid.area() * (observations.dates() + kDatesToStartUp);
    return std::clamp<Index>(static_cast<Index>(std::min(requested, 1e6)), 1,
                             std::min(max_rounds_, 2 + (kPractisedCells / cells)));
  }

  std::shared_ptr<const Regressor> trees_;
  float shrinkage_;
  float sensor_shrinkage_;
  Index rows_;
  Index max_rounds_;
  MaskingOptions masking_;
};

}  // namespace

std::vector<Setting> cloudboost_settings() {
  std::vector<Setting> settings = BoostingOptions{.trees = 50,
                                                  .learning_rate = 0.15,
                                                  .max_depth = 6,
                                                  .subsample = 1,
                                                  .column_share = 0.5,
                                                  .min_child_weight = 50,
                                                  .bins = 32,
                                                  .learn_missing = false}
                                      .declared();
  settings.push_back(
      Setting::integer("rows", 120000, 1, 100000000,
                       "About how many hidden cells to train on; more on a grid of over 250,000 water pixels"));
  settings.push_back(Setting::integer("rounds", 24, 1, 200, "The most rounds of practice, each under other clouds"));
  settings.push_back(Setting::real("hidden_share", 0.12, 0.01, 0.5, "The share of the observations hidden in a round"));
  settings.push_back(Setting::real("whole_dates", 0.05, 0, 1, "The chance that a date is hidden whole in practice"));
  settings.push_back(
      Setting::real("generated_clouds", 0, 0, 1, "The chance that a date's practice clouds are generated"));
  // Practice returns to the same few dates, so the trees learn some of their noise.
  settings.push_back(Setting::real("trust", 0.6, 0, 1, "The share of the trees' correction that is applied"));
  settings.push_back(
      Setting::real("sensor_trust", 1, 0, 1, "The same with further sensors, whose offsets only the trees undo"));
  return settings;
}

std::unique_ptr<const GapFiller> cloudboost(const Settings& settings) { return std::make_unique<Cloudboost>(settings); }

}  // namespace halocline
