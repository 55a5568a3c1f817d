#include "evaluate/scoring/comparison.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <utility>

#include "evaluate/intervals/intervals.h"

namespace halocline {
namespace {

Scorecard score_on_test_set(const TestSet& test_set, const FittedCandidate& candidate, const Observations& visible) {
  Scorecard card(test_set);
  candidate.predict_slabs(visible, Targets::make_cells(test_set.split.hidden),
                          [&](Slab dates, const EstimateAt& at) { card.add(dates, at); });
  return card;
}

/// A model's estimates for each date's targets.
std::vector<SpillableArray<Observation>> kept_estimates(const FillModel& model, const Observations& visible,
                                                        const Targets& targets) {
  std::vector<SpillableArray<Observation>> scenes(visible.dates());
  Field<std::uint8_t> requested;
  model.predict_slabs(visible, targets, [&](Slab dates, const Field<float>& estimates) {
    targets.mark(dates, visible, requested);
    for (Index layer = 0; layer < std::ssize(dates); ++layer) {
      Scene scene;
      for (std::int32_t pixel = 0; pixel < requested.box().area(); ++pixel) {
        if (requested.layer(layer)[pixel] != 0) scene.push_back({pixel, estimates.layer(layer)[pixel]});
      }
      scenes[dates[layer]] = {visible.domain().resources.storage(), std::move(scene)};
    }
  });
  return scenes;
}

Observations without_sensors(const Observations& observations) {
  return observations.with({}, {observations.covariates().begin(), observations.covariates().end()});
}

}  // namespace

FittedCandidate fit_candidate(const GapFiller& filler, const Observations& observations, double level, Random random) {
  const CalibratedModel model = fit_with_intervals(filler, observations, random);
  const auto predict_slabs = [model, level](const Observations& visible, const Targets& targets, const auto& consume) {
    model.predict_slabs(visible, targets, level, [&](Slab dates, const BoundedEstimates& estimates) {
      consume(dates, [&](Index layer, Index pixel) {
        const float value = estimates.values->layer(layer)[pixel];
        const float half_width = estimates.half_widths->layer(layer)[pixel];
        return Estimate{value, value - half_width, value + half_width};
      });
    });
  };
  return {predict_slabs, model.model().importance()};
}

FittedCandidate bounded_by(const std::shared_ptr<const FillModel>& model, const std::shared_ptr<const FillModel>& lower,
                           const std::shared_ptr<const FillModel>& upper) {
  const auto predict_slabs = [=](const Observations& visible, const Targets& targets, const auto& consume) {
    const std::array bounds = {kept_estimates(*lower, visible, targets), kept_estimates(*upper, visible, targets)};
    model->predict_slabs(visible, targets, [&](Slab dates, const Field<float>& estimates) {
      std::array<std::vector<Loaded<Observation>>, 2> loaded;
      for (const Index date : dates) {
        for (const int end : {0, 1}) loaded.at(end).push_back(bounds.at(end)[date].load());
      }
      consume(dates, [&](Index layer, Index pixel) {
        const auto bound = [&](int end) { return within(loaded.at(end)[layer], {pixel, pixel + 1}).front().value; };
        return Estimate{estimates.layer(layer)[pixel], bound(0), bound(1)};
      });
    });
  };
  return {predict_slabs, model->importance()};
}

ScoredCandidate evaluate_candidate(const TestSet& test_set,
                                   const std::function<FittedCandidate(const Observations&)>& fit, Random random) {
  const ValidationSplit& split = test_set.split;
  const auto start = std::chrono::steady_clock::now();
  FittedCandidate candidate = fit(split.training);
  MethodResult result{.card = score_on_test_set(test_set, candidate, split.visible),
                      .importance = candidate.importance};
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  result.seconds = split.hidden.domain().world.reduced(taken.count(), mpi::Reduction::max);
  result.sample = result.card.sample();
  for (const Group& group : test_set.groups()) {
    for (const Space space : {Space::transformed, Space::physical})
      result.scores.at(std::to_underlying(space)).push_back(Score::of(result.card.by_date(space, group), random));
  }
  if (!split.visible.sensors().empty()) {
    const std::vector<ErrorSums> alone =
        score_on_test_set(test_set, fit(without_sensors(split.training)), without_sensors(split.visible))
            .by_date(Space::transformed);
    result.rmse_alone = Metrics::of(compute_total(alone)).rmse;
    result.steps = sensor_steps(split.visible, result.card.by_date(Space::transformed), alone, random);
  }
  return {std::move(result), std::move(candidate)};
}

void rank_methods(std::vector<MethodResult>& results, Random random) {
  std::ranges::stable_sort(results, {}, [](const MethodResult& result) { return result.score().value.rmse; });
  std::vector<std::vector<ErrorSums>> resamples;
  resamples.reserve(results.size());
  for (const MethodResult& result : results)
    resamples.push_back(resample_dates(result.card.by_date(Space::transformed), random));
  const std::size_t count = resamples.front().size();
  std::vector<double> wins(results.size());
  for (std::size_t draw = 0; draw < count; ++draw) {
    const auto squares = [&](const std::vector<ErrorSums>& totals) { return totals[draw].sums[ErrorSums::squared]; };
    ++wins[std::ranges::min_element(resamples, {}, squares) - resamples.begin()];
  }
  for (std::size_t i = 0; i < results.size(); ++i) results[i].wins = wins[i] / static_cast<double>(count);
}

}  // namespace halocline
