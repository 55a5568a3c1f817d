#include "fill/merged.h"

#include <vector>

#include "core/parallel.h"

namespace halocline {
namespace {

class MergedModel final : public FillModel {
 public:
  explicit MergedModel(std::unique_ptr<const FillModel> inner) : inner_(std::move(inner)) {}

  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override {
    if (observations.sensors().empty()) return inner_->predict_slabs(observations, targets, consume);
    const Observations one_field = merged(observations);
    Field<float> completed;
    inner_->predict_slabs(one_field, targets, [&](Slab dates, const Field<float>& estimates) {
      completed = estimates;
      for (Index layer = 0; layer < std::ssize(dates); ++layer) {
        for (const auto [pixel, value] : one_field.scene(dates[layer])) completed.layer(layer)[pixel] = value;
      }
      consume(dates, completed);
    });
  }

  void save(Archive& archive) const override { inner_->save(archive); }
  [[nodiscard]] std::vector<Importance> importance() const override { return inner_->importance(); }
  [[nodiscard]] const FillModel& get_innermost() const override { return inner_->get_innermost(); }

 private:
  std::unique_ptr<const FillModel> inner_;
};

class MergedFiller final : public GapFiller {
 public:
  explicit MergedFiller(std::unique_ptr<const GapFiller> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& observations, Random random) const override {
    return wrapped(observations, inner_->fit(merged(observations), random));
  }
  [[nodiscard]] std::unique_ptr<const FillModel> fit_for_calibration(const Observations& observations,
                                                                     Random random) const override {
    return wrapped(observations, inner_->fit_for_calibration(merged(observations), random));
  }
  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& archive) const override {
    return std::make_unique<MergedModel>(inner_->load(archive));
  }
  [[nodiscard]] bool reuses_calibration_model() const override { return inner_->reuses_calibration_model(); }

 private:
  static std::unique_ptr<const FillModel> wrapped(const Observations& observations,
                                                  std::unique_ptr<const FillModel> model) {
    return observations.sensors().empty() ? std::move(model) : std::make_unique<MergedModel>(std::move(model));
  }

  std::unique_ptr<const GapFiller> inner_;
};

Scene merged_scene(const Observations& observations, Index date) {
  Scene others;
  for (const Observations& sensor : observations.sensors()) {
    const Loaded<Observation> scene = sensor.scene(date);
    const auto added = others.insert(others.end(), scene.begin(), scene.end());
    std::ranges::inplace_merge(others, added, {}, &Observation::pixel);
  }
  Scene means;
  for (auto first = others.begin(), last = first; first != others.end(); first = last) {
    float total = 0;
    for (; last != others.end() && last->pixel == first->pixel; ++last) total += last->value;
    means.push_back({first->pixel, total / static_cast<float>(last - first)});
  }
  Scene all;
  std::ranges::set_union(observations.scene(date), means, std::back_inserter(all), {}, &Observation::pixel,
                         &Observation::pixel);
  return all;
}

}  // namespace

Observations merged(const Observations& observations) {
  if (observations.sensors().empty()) return observations;
  std::vector<SpillableArray<Observation>> scenes(observations.dates());
  parallel_for(observations.dates(), [&](Index date) {
    scenes[date] = {observations.domain().resources.storage(), merged_scene(observations, date)};
  });
  return observations.with({}, {observations.covariates().begin(), observations.covariates().end()})
      .with_scenes(std::move(scenes));
}

std::unique_ptr<const GapFiller> on_merged_sensors(std::unique_ptr<const GapFiller> filler) {
  return std::make_unique<MergedFiller>(std::move(filler));
}

}  // namespace halocline
