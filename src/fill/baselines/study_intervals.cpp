#include "fill/baselines/study_intervals.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "evaluate/masking/masking.h"
#include "fill/baselines/study_filler.h"
#include "fill/merged.h"
#include "learn/trees/forest.h"

namespace halocline {
namespace {

class ShiftedModel final : public FillModel {
 public:
  ShiftedModel(std::shared_ptr<const FillModel> model, float shift) : model_(std::move(model)), shift_(shift) {}

  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override {
    Field<float> shifted;
    model_->predict_slabs(observations, targets, [&](Slab dates, const Field<float>& estimates) {
      shifted = estimates;
      for (float& value : shifted.values()) value += shift_;
      consume(dates, shifted);
    });
  }

  void save(Archive& archive) const override {
    model_->save(archive);
    archive.put_number("shift", shift_);
  }

 private:
  std::shared_ptr<const FillModel> model_;
  float shift_;
};

}  // namespace

StudyInterval extra_trees_percentiles(const Settings& settings, const Observations& observations, double level,
                                      Random random) {
  const std::shared_ptr<const FillModel> estimate =
      on_merged_sensors(study_extra_trees(settings))->fit(observations, random);
  Archive archive;
  estimate->save(archive);
  const auto percentile = [&](double quantile) {
    return on_merged_sensors(study_filler(std::make_unique<Forest>(ForestOptions{.quantile = quantile}), 0))
        ->load(archive);
  };
  return {estimate, percentile((1 - level) / 2), percentile((1 + level) / 2)};
}

StudyInterval xgboost_residuals(const Settings& settings, const Observations& observations, double level,
                                Random random) {
  const std::shared_ptr<const FillModel> estimate =
      on_merged_sensors(study_xgboost(settings))->fit(observations, random);
  const Observations one_field = merged(observations);
  const Observations trained_on = training_cells(one_field, settings.integer("rows"), random);
  std::vector<float> residuals;
  estimate->predict_slabs(one_field, Targets::make_cells(trained_on), [&](Slab dates, const Field<float>& estimates) {
    for (Index layer = 0; layer < std::ssize(dates); ++layer) {
      for (const auto [pixel, value] : trained_on.scene(dates[layer]))
        residuals.push_back(std::abs(estimates.layer(layer)[pixel] - value));
    }
  });
  residuals = observations.domain().world.all_gather(residuals);
  std::ranges::sort(residuals);
  const float width = residuals.at(static_cast<std::size_t>(level * static_cast<double>(residuals.size())));
  return {estimate, std::make_shared<ShiftedModel>(estimate, -width), std::make_shared<ShiftedModel>(estimate, width)};
}

}  // namespace halocline
