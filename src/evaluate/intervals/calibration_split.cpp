// The calibration split behind `fit_with_intervals`: hide some observations, fit without them, and measure the
// residuals.

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/log.h"
#include "decomposition/grid/regions.h"
#include "evaluate/intervals/calibration.h"
#include "evaluate/masking/masking.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

constexpr Index kResidualCount = 16000;
constexpr Index kMinResidualCount = 30;
/// Dates differ more than the cells of one date do, so clouds are laid on about this many.
constexpr double kCloudedDates = 48;
constexpr double kMaxHidden = 0.2;
/// A borrowed cloud hides about this share of a date's observations.
constexpr double kCloudShare = 0.7;
constexpr Index kScoredBlackoutDates = 5;

/// Two stretches of a month, or of an eighth of a shorter record: one within it, and one at an end, where estimates
/// have data on one side only. Each holds about its fair share of the observations, or is left out.
std::vector<Range> choose_blackouts(const Observations& observations, Random random) {
  const TimeAxis& time = observations.domain().time;
  std::vector<double> seen;
  for (Index date = 0; date < observations.dates(); ++date) {
    if (observations.count(date) > 0) seen.push_back(time.days[date]);
  }
  const double record = seen.back() - seen.front();
  const double days = std::min(std::max(30.0, 4 * time.typical_step()), record / 8);
  std::vector<Range> blackouts;
  const auto take = [&](double start, double min_share) {
    const auto date_at = [&](double day) { return std::ranges::lower_bound(time.days, day) - time.days.begin(); };
    const Range dates{date_at(start), date_at(start + days)};
    Index count = 0;
    for (Index date = dates.first; date < dates.last; ++date) count += observations.count(date);
    const double fairness = static_cast<double>(count) / static_cast<double>(observations.count()) * record / days;
    if (fairness > min_share && fairness < 1.6) blackouts.push_back(dates);
    return !blackouts.empty() && blackouts.back() == dates;
  };
  if (days < 3 * time.typical_step()) return blackouts;
  if (!take(seen.back() + 1e-3 - days, 0.1)) take(seen.front(), 0.1);
  for (Index attempt = 0; attempt < 20; ++attempt) {
    if (take(seen.front() + (1.5 * days) + (random.uniform(attempt) * (record - (4 * days))), 0.3)) break;
  }
  return blackouts;
}

struct HoldoutSplit {
  Split split;
  /// The dates of the blackouts that are not scored.
  std::vector<Index> spare_dates;
};

HoldoutSplit make_calibration_split(const Observations& observations, Index residuals, Random random) {
  double squares = 0;
  double blank_share = 0;
  for (Index date = 0; date < observations.dates(); ++date) {
    squares += std::pow(observations.count(date), 2);
    if (observations.count(date) == 0) blank_share += 1 / static_cast<double>(observations.dates());
  }
  const double well_seen_dates = std::pow(observations.count(), 2) / squares;
  const double unbanded = kCloudShare * std::min(1.0, kCloudedDates / well_seen_dates);
  const double share = std::min(unbanded, kMaxHidden);
  const MaskingOptions masking{.share = share,
                               .whole_dates = std::max(0.15 * share / unbanded, std::min(0.15, blank_share)),
                               .band = share / unbanded,
                               .persistence = share < unbanded ? 0 : 0.5,
                               .blackouts = choose_blackouts(observations, random.branch(0))};
  Split split = hide_under_clouds(observations, masking, random.branch(1));

  std::vector<SpillableArray<Observation>> clouded = split.hidden.scenes();
  std::vector<SpillableArray<Observation>> dark(clouded.size());
  std::vector<Index> spare_dates;
  for (const Range& blackout : masking.blackouts) {
    // Each scored date costs as much as filling one, and neighbours in a blackout tell much the same.
    const Index stride = ceil_div(blackout.size(), kScoredBlackoutDates);
    for (Index date = blackout.first; date < blackout.last; ++date) {
      if ((date - blackout.first) % stride == stride / 2) {
        dark[date] = clouded[date];
      } else {
        spare_dates.push_back(date);
      }
      clouded[date] = {};
    }
  }
  clouded = draw_sample(split.hidden.with_scenes(std::move(clouded)), residuals, random.branch(2)).scenes();
  dark = draw_sample(split.hidden.with_scenes(std::move(dark)), residuals / 6, random.branch(3)).scenes();
  for (const Range& blackout : masking.blackouts)
    std::copy_n(dark.begin() + blackout.first, blackout.size(), clouded.begin() + blackout.first);
  return {{split.visible, split.hidden.with_scenes(std::move(clouded))}, std::move(spare_dates)};
}

/// `part` with what all its sources hold in `whole` on some dates. Collective.
Observations with_dates(const Observations& part, const Observations& whole, std::span<const Index> dates) {
  const auto restored = [&](const Observations& source, const Observations& from) {
    std::vector<SpillableArray<Observation>> scenes = source.scenes();
    for (const Index date : dates) scenes[date] = from.scenes()[date];
    return source.with_scenes(std::move(scenes));
  };
  const auto all_restored = [&](std::span<const Observations> sources, std::span<const Observations> from) {
    std::vector<Observations> all;
    all.reserve(sources.size());
    for (std::size_t i = 0; i < sources.size(); ++i) all.push_back(restored(sources[i], from[i]));
    return all;
  };
  std::vector<Observations> sensors = all_restored(part.sensors(), whole.sensors());
  std::vector<Observations> covariates = all_restored(part.covariates(), whole.covariates());
  return restored(part, whole).with(std::move(sensors), std::move(covariates));
}

HoldoutPredictions predict_holdout(const GapFiller& filler, const CalibrationSplit& calibration_split,
                                   const Observations& hidden, Random random) {
  if (std::optional<HoldoutPredictions> holdout_predictions = filler.fit_with_holdout(calibration_split, random))
    return *std::move(holdout_predictions);
  if (!filler.reuses_calibration_model()) log_info("a trial without some of the observations, to measure the error");
  std::shared_ptr<const FillModel> model = filler.reuses_calibration_model()
                                               ? filler.fit(calibration_split.training_observations, random)
                                               : filler.fit_for_calibration(calibration_split.visible, random);
  std::vector<SpillableArray<Observation>> scenes(hidden.dates());
  model->predict_slabs(calibration_split.visible, calibration_split.query_cells,
                       [&](Slab dates, const Field<float>& estimates) {
                         for (Index layer = 0; layer < std::ssize(dates); ++layer) {
                           Scene scene;
                           for (const Observation& cell : hidden.scene(dates[layer]))
                             scene.push_back({cell.pixel, estimates.layer(layer)[cell.pixel]});
                           scenes[dates[layer]] = {hidden.domain().resources.storage(), std::move(scene)};
                         }
                       });
  return {std::move(model), calibration_split.visible, hidden.with_scenes(std::move(scenes))};
}

/// In the order of their keys. Collective.
std::vector<Residual> measure_residuals(const HoldoutPredictions& holdout_predictions, const Observations& hidden,
                                        const Regions& regions) {
  const Domain& domain = hidden.domain();
  ErrorPredictors predictors(holdout_predictions.evidence);
  const std::vector<float> land_fractions = predictors.compute_land_fractions();
  std::vector<Residual> residuals;
  for (Index date = 0; date < hidden.dates(); ++date) {
    if (hidden.count(date) == 0) continue;
    predictors.move_to(date);
    const Loaded<Observation> estimates = holdout_predictions.estimates.scene(date);
    for (Index i = 0; const auto [pixel, value] : hidden.scene(date)) {
      const Index block = predictors.get_block(pixel);
      const float estimate = estimates[i++].value;
      Residual& residual = residuals.emplace_back(
          domain.cell_key(date, pixel), date, regions.region_in(regions.get_slot(pixel)), estimate - value, estimate,
          predictors.remoteness().values()[block], predictors.kind(date));
      residual.land_fraction = land_fractions[block];
      for (Index term = 0; term < ErrorPredictors::kTerms; ++term)
        residual.terms.at(term) = predictors.terms().layer(term)[block];
    }
  }
  residuals = domain.world.all_gather(residuals);
  std::ranges::sort(residuals, {}, &Residual::key);
  return residuals;
}

/// Hidden cells are easier than real gaps. The scale says by how much, on a sample of the dates.
void reweight_to_real_gaps(const Observations& observations, std::span<const Residual> residuals, ErrorScale scale,
                           HoldOut& hold_out) {
  constexpr Index kSampledDates = 48;
  const Domain& domain = observations.domain();
  ErrorPredictors predictors(observations);
  const auto all_gaps = static_cast<double>((domain.water_pixels * observations.dates()) - observations.count());
  if (all_gaps == 0) return;

  // The gaps have no estimates yet.
  scale.exponents.back() = 0;
  std::vector<float> hidden_scales(residuals.size());
  std::ranges::transform(residuals, hidden_scales.begin(),
                         [&](const Residual& residual) { return scale.at(residual); });
  std::ranges::sort(hidden_scales);
  // Beyond what was measured, the law is a guess.
  const float hardest = hidden_scales[hidden_scales.size() * 99 / 100];
  mpi::ExactSum squares;
  mpi::ExactSum gaps;
  Field<float> scales;
  for (Index date = 0; date < observations.dates(); ++date) {
    const auto kind = std::to_underlying(predictors.kind(date));
    hold_out.kinds.at(kind).share_of_gaps +=
        static_cast<double>(domain.water_pixels - observations.count(date)) / all_gaps;
    if (date % ceil_div(observations.dates(), kSampledDates) != 0) continue;
    predictors.move_to(date);
    scale.evaluate(predictors.terms(), scales);
    for (Index block = 0; block < scales.box().area(); ++block) {
      if (predictors.gaps(block) == 0) continue;
      const float relative = std::min(hardest, scales.values()[block]) / scale.typical;
      squares.add(predictors.gaps(block) * relative * relative);
      gaps.add(predictors.gaps(block));
    }
  }
  double expected = 0;
  double found = 0;
  for (const Residual& residual : residuals) {
    expected += std::pow(std::min(hardest, scale.at(residual)) / scale.typical, 2);
    found += std::pow(residual.error, 2);
  }
  hold_out.rmse_in_real_gaps = std::sqrt(squares.total(domain.world) / gaps.total(domain.world) * found / expected);
}

/// About 16 regions of water, each of 64 to 256 pixels a side.
Index choose_region_side(const Domain& domain) {
  return std::clamp<Index>(std::lround(std::sqrt(static_cast<double>(domain.water_pixels) / 16)), 64, 256);
}

/// Over the cells that a further sensor shares with the first. Collective.
float measure_sensor_rmse(const Observations& observations) {
  mpi::ExactSum squares;
  Index count = 0;
  for (const Observations& sensor : observations.sensors()) {
    for (Index date = 0; date < sensor.dates(); ++date) {
      for_each_shared_cell(sensor, observations, date, [&](float other, float first) {
        squares.add((other - first) * (other - first));
        ++count;
      });
    }
  }
  const mpi::Communicator& world = observations.domain().world;
  const double total = squares.total(world);
  return static_cast<float>(std::sqrt(total / static_cast<double>(std::max<Index>(1, world.sum(count)))));
}

/// With nothing to measure on, an estimate is taken to be as good as the mean of all observations.
Calibration from_spread(const Observations& observations, Random random) {
  const auto mean = static_cast<float>(observations.mean());
  const Observations sample = draw_sample(observations, kResidualCount, random);
  std::vector<float> departures;
  for (Index date = 0; date < sample.dates(); ++date) {
    for (const Observation& observation : sample.scene(date)) departures.push_back(std::abs(observation.value - mean));
  }
  Calibration calibration;
  std::vector<float>& scores = calibration.scores.front().front() = observations.domain().world.all_gather(departures);
  std::ranges::sort(scores);
  const float half_width = calibration.conformal_quantile(GapKind::cloud, Calibration::kSmearingLevel);
  calibration.smearing = {half_width, half_width, scores.empty() ? 0 : scores.back()};
  return calibration;
}

}  // namespace

CalibratedModel fit_with_intervals(const GapFiller& filler, const Observations& observations, Random random,
                                   double log_base) {
  const Random calibration_random = random.branch(-2);
  const Index region_side = choose_region_side(observations.domain());
  const Regions regions(observations.domain(), region_side);
  const auto [split, spare_dates] = make_calibration_split(
      observations, std::clamp<Index>(500 * regions.count(), kResidualCount, 8 * kResidualCount), calibration_random);
  if (split.hidden.count() < kMinResidualCount || 4 * split.visible.count() < observations.count()) {
    log_info("too few observations to measure the error on, so the intervals span the observations' own spread");
    return {filler.fit(observations, random),
            std::make_shared<const Calibration>(from_spread(observations, calibration_random)), log_base};
  }
  const CalibrationSplit calibration_split{split.visible, with_dates(split.visible, observations, spare_dates),
                                           Targets::make_cells(split.hidden)};
  HoldoutPredictions holdout_predictions = predict_holdout(filler, calibration_split, split.hidden, random);
  const std::vector<Residual> residuals = measure_residuals(holdout_predictions, split.hidden, regions);
  const ErrorScale scale = ErrorScale::fit(residuals);
  Calibration calibration = Calibration::of(residuals, scale, regions.count(), log_base);
  calibration.region_side = region_side;
  calibration.sensor_rmse = measure_sensor_rmse(observations);
  reweight_to_real_gaps(observations, residuals, scale, calibration.hold_out);
  if (!filler.reuses_calibration_model()) {
    holdout_predictions.model.reset();
    holdout_predictions.model = filler.fit(observations, random);
  }
  return {std::move(holdout_predictions.model), std::make_shared<const Calibration>(std::move(calibration)), log_base};
}

}  // namespace halocline
