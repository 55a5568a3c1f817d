#include "fill/blackouts.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/parallel.h"
#include "core/vectors.h"
#include "fill/cloudboost/background.h"
#include "fill/merged.h"

namespace halocline {
namespace {

constexpr double kFullWeightSteps = 2;
constexpr double kZeroWeightSteps = 8;
constexpr Index kMinDateCount = 25;

/// Fewer than `kMinDateCount` observations, on under 1% of the water. In a record of such dates, none counts as sparse.
std::vector<bool> find_sparse_dates(const Observations& observations) {
  const Index min_count = std::min(kMinDateCount, 1 + (observations.domain().water_pixels / 100));
  std::vector<bool> sparse;
  Index largest = 0;
  for (Index date = 0; date < observations.dates() && !observations.causal(); ++date)
    largest = std::max(largest, observations.count_with_sensors(date));
  for (Index date = 0; date < observations.dates(); ++date) {
    const Index count = observations.count_with_sensors(date);
    largest = std::max(largest, count);
    sparse.push_back(count == 0 || (count < min_count && 10 * count < largest));
  }
  return sparse;
}

/// Collective.
Observations remove_sparse_dates(const Observations& observations) {
  const std::vector<bool> sparse = find_sparse_dates(observations);
  std::vector<SpillableArray<Observation>> scenes = observations.scenes();
  for (Index date = 0; date < observations.dates(); ++date) {
    if (sparse[date]) scenes[date] = {};
  }
  return observations.with_scenes(std::move(scenes));
}

class FallbackModel final : public FillModel {
 public:
  explicit FallbackModel(std::shared_ptr<const FillModel> inner) : inner_(std::move(inner)) {}

  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override {
    const std::vector<float> weights = compute_model_weights(observations);
    const Box& tile = observations.domain().tile;
    std::optional<Background> background;
    Index known_dates = 0;
    Field<float> blended;
    inner_->predict_slabs(remove_sparse_dates(observations), targets, [&](Slab dates, const Field<float>& estimates) {
      if (std::ranges::all_of(dates, [&](Index date) { return weights[date] == 1; })) return consume(dates, estimates);
      blended = estimates;
      for (Index layer = 0; layer < std::ssize(dates); ++layer) {
        const Index date = dates[layer];
        if (weights[date] == 1) continue;
        Index usable_dates = observations.causal() ? date + 1 : observations.dates();
        while (observations.causal() && observations.count_with_sensors(usable_dates - 1) == 0) --usable_dates;
        if (!background || known_dates != usable_dates)
          background.emplace(merged(observations), known_dates = usable_dates);
        parallel_rows(1, {tile.y0, tile.y1}, tile.width(), [&](Index /*layer*/, Index y) {
          background->row(date, tile.pixel_at(y, tile.x0), blended.row(layer, y));
          for_lanes(tile.width(),
                    [weight = weights[date], own = estimates.row(layer, y).data(),
                     value = blended.row(layer, y).data()](Index i) { value[i] += weight * (own[i] - value[i]); });
        });
      }
      consume(dates, blended);
    });
  }

  void save(Archive& archive) const override { inner_->save(archive); }
  [[nodiscard]] std::vector<Importance> importance() const override { return inner_->importance(); }
  [[nodiscard]] const FillModel& get_innermost() const override { return inner_->get_innermost(); }

 private:
  std::shared_ptr<const FillModel> inner_;
};

class FallbackFiller final : public GapFiller {
 public:
  explicit FallbackFiller(std::unique_ptr<const GapFiller> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& observations, Random random) const override {
    return std::make_unique<FallbackModel>(inner_->fit(remove_sparse_dates(observations), random));
  }
  [[nodiscard]] std::unique_ptr<const FillModel> fit_for_calibration(const Observations& observations,
                                                                     Random random) const override {
    return std::make_unique<FallbackModel>(inner_->fit_for_calibration(remove_sparse_dates(observations), random));
  }
  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& archive) const override {
    return std::make_unique<FallbackModel>(inner_->load(archive));
  }
  [[nodiscard]] bool reuses_calibration_model() const override { return inner_->reuses_calibration_model(); }

 private:
  std::unique_ptr<const GapFiller> inner_;
};

}  // namespace

std::vector<float> compute_model_weights(const Observations& observations) {
  const TimeAxis& time = observations.domain().time;
  const std::vector<bool> sparse = find_sparse_dates(observations);
  std::vector<double> observed_days;
  for (Index date = 0; date < time.size(); ++date) {
    if (!sparse[date]) observed_days.push_back(time.days[date]);
  }
  const double step = time.typical_step();
  std::vector<float> weights;
  for (const double day : time.days) {
    const auto next = std::ranges::upper_bound(observed_days, day);
    double distance = next == observed_days.end() || observations.causal() ? HUGE_VAL : *next - day;
    if (next != observed_days.begin()) distance = std::min(distance, day - next[-1]);
    // Without any data in view there is no background either.
    const double weight =
        std::isinf(distance) ? 1 : (kZeroWeightSteps - (distance / step)) / (kZeroWeightSteps - kFullWeightSteps);
    weights.push_back(static_cast<float>(std::clamp(weight, 0.0, 1.0)));
  }
  return weights;
}

std::unique_ptr<const GapFiller> add_blackout_fallback(std::unique_ptr<const GapFiller> filler) {
  return std::make_unique<FallbackFiller>(std::move(filler));
}

}  // namespace halocline
