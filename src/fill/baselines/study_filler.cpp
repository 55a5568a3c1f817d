#include "fill/baselines/study_filler.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/grid/halo.h"
#include "fill/features/side_features.h"
#include "fill/features/tabular.h"
#include "learn/kernel/knn.h"
#include "learn/trees/boosting.h"
#include "learn/trees/forest.h"

namespace halocline {
namespace {

constexpr Index kLags = 3;

class StudyFeatureExtractor final : public FeatureExtractor {
 public:
  explicit StudyFeatureExtractor(const Observations& observations)
      : observations_(&observations),
        halo_(observations.domain().tiling, observations.domain().world.rank(), 1),
        place_(observations.domain()) {}

  void prepare(Slab slab) override {
    const Domain& domain = observations_->domain();
    today_.resize(halo_.box(), std::ssize(slab));
    lags_.resize(domain.tile, kLags * std::ssize(slab));
    parallel_for((kLags + 1) * std::ssize(slab), [&](Index image) {
      const Index layer = image / (kLags + 1);
      const Index lag = image % (kLags + 1);
      if (lag == 0) {
        observations_->spread(slab[layer], today_, layer);
      } else if (slab[layer] >= lag) {
        observations_->spread(slab[layer] - lag, lags_, (kLags * layer) + lag - 1);
      } else {
        std::ranges::fill(lags_.layer((kLags * layer) + lag - 1), kMissing);
      }
    });
    halo_.exchange(domain.world, today_);
  }

  void gather(const Segment& segment, ColumnWriter& columns) const override {
    place_.gather(segment, columns);
    std::array<float, Segment::kLongest> means;
    std::array<float, Segment::kLongest> deviations;
    const Index width = today_.box().width();
    const std::array<Index, 8> ring = {-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1};
    for_lanes(segment.length, [ring, centre = &today_(segment.layer, segment.y, segment.x0), mean = means.data(),
                               deviation = deviations.data()](Index i) {
      const auto sum_over_ring = [&](const auto& term) {
        float sum = 0;
#pragma GCC unroll 8
        for (const Index offset : ring) sum += std::isnan(centre[i + offset]) ? 0 : term(centre[i + offset]);
        return sum;
      };
      const float count = sum_over_ring([](float) { return 1.0F; });
      const float average = sum_over_ring(std::identity()) / count;
      deviation[i] =
          std::sqrt(sum_over_ring([&](float value) { return (value - average) * (value - average); }) / count);
      mean[i] = average;
    });
    columns.add(means.data());
    columns.add(deviations.data());
    for (Index lag = 0; lag < kLags; ++lag) columns.add(&lags_((kLags * segment.layer) + lag, segment.y, segment.x0));
  }

  void finish(Table& /*rows*/, std::span<float> first_guess) const override { std::ranges::fill(first_guess, 0); }

 private:
  const Observations* observations_;
  HaloPlan halo_;
  PlaceAndSeason place_;
  Field<float> today_;
  Field<float> lags_;
};

class StudyFiller final : public GapFiller {
 public:
  /// `trial` is the regressor whose errors size the intervals, if not the same one.
  StudyFiller(std::unique_ptr<const Regressor> regressor, Index rows, std::unique_ptr<const Regressor> trial = nullptr)
      : regressor_(std::move(regressor)), trial_(std::move(trial)), rows_(rows) {}

  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& observations, Random random) const override {
    return fit_on(*regressor_, observations, rows_, random);
  }

  /// Errors under cloud come from the missing neighbours, and hardly change with the number of rows.
  [[nodiscard]] std::unique_ptr<const FillModel> fit_for_calibration(const Observations& observations,
                                                                     Random random) const override {
    return fit_on(trial_ ? *trial_ : *regressor_, observations, std::min<Index>(rows_, 20000), random);
  }

  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& archive) const override {
    return load_tabular(features_for, *regressor_, archive);
  }

 private:
  static FeatureSet features_for(const Observations& observations) {
    return with_covariate_columns(study_features(observations), observations);
  }

  static std::unique_ptr<const FillModel> fit_on(const Regressor& regressor, const Observations& observations,
                                                 Index rows, Random random) {
    // Nothing need be hidden, since no feature of a cell holds its own value.
    const Split training_split{observations, training_cells(observations, rows, random)};
    return fit_tabular(features_for, regressor, {training_split}, 1, random.branch(1));
  }

  std::unique_ptr<const Regressor> regressor_;
  std::unique_ptr<const Regressor> trial_;
  Index rows_;
};

std::vector<Setting> with_rows(std::vector<Setting> settings, Index rows) {
  settings.push_back(Setting::integer("rows", rows, 100, 100000000, "About how many observations to train on"));
  return settings;
}

std::unique_ptr<const GapFiller> study_forest(ForestOptions::Kind kind, const Settings& settings) {
  const ForestOptions options = ForestOptions::from(kind, settings);
  ForestOptions quick = options;
  quick.trees = std::min<Index>(options.trees, 50);
  return std::make_unique<StudyFiller>(std::make_unique<Forest>(options), settings.integer("rows"),
                                       std::make_unique<Forest>(quick));
}

}  // namespace

Observations training_cells(const Observations& observations, Index rows, Random random) {
  return draw_sample(observations, rows, random.branch(0));
}

std::vector<Setting> study_xgboost_settings() { return with_rows(BoostingOptions().declared(), 500000); }
std::vector<Setting> study_forest_settings() { return with_rows(ForestOptions().declared(), 50000); }
std::vector<Setting> study_knn_settings() { return with_rows(KnnOptions().declared(), 50000); }

std::unique_ptr<const GapFiller> study_xgboost(const Settings& settings) {
  const BoostingOptions options = BoostingOptions::from(settings);
  return std::make_unique<StudyFiller>(std::make_unique<Boosting>(options), settings.integer("rows"),
                                       std::make_unique<Boosting>(options.hastened(5)));
}

std::unique_ptr<const GapFiller> study_random_forest(const Settings& settings) {
  return study_forest(ForestOptions::Kind::random_forest, settings);
}
std::unique_ptr<const GapFiller> study_extra_trees(const Settings& settings) {
  return study_forest(ForestOptions::Kind::extra_trees, settings);
}

std::unique_ptr<const GapFiller> study_knn(const Settings& settings) {
  return study_filler(std::make_unique<Knn>(KnnOptions::from(settings)), settings.integer("rows"));
}

FeatureSet study_features(const Observations& /*observations*/) {
  std::vector<std::string> names(PlaceAndSeason::kNames.begin(), PlaceAndSeason::kNames.end());
  names.insert(names.end(), {"mean of the neighbours", "deviation of the neighbours", "1 date before", "2 dates before",
                             "3 dates before"});
  return {
      .names = names,
      .needs = {.bytes = 0, .pixel_bytes = 0, .cell_bytes = (1 + kLags) * (bytes_of<float> + bytes_of<Observation>)},
      .start = [](const Observations& observations) -> std::unique_ptr<FeatureExtractor> {
        return std::make_unique<StudyFeatureExtractor>(observations);
      }};
}

std::unique_ptr<const GapFiller> study_filler(std::unique_ptr<const Regressor> regressor, Index rows) {
  return std::make_unique<StudyFiller>(std::move(regressor), rows);
}

}  // namespace halocline
