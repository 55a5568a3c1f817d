#include "jobs/validation/test_set.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <span>
#include <utility>
#include <vector>

#include "core/error.h"
#include "io/ingest/periods.h"
#include "jobs/input.h"

namespace halocline::jobs {

SplitDesign make_design(const TestMaskOptions& options, const TimeAxis& time) {
  SplitDesign design;
  if (options.hide == "share") design = {.shape = MaskShape::pixels, .share = 0.5};
  if (options.hide == "dates") design.shape = MaskShape::dates;
  if (options.hide == "period") design.period = Range{2 * time.size() / 3, time.size()};
  if (!options.test_time.empty()) design.period = dates_within(time, options.test_time, "--test-time");
  design.share = options.share.value_or(design.share);
  return design;
}

ValidationSplit test_split(const Observations& observations, const SplitDesign& design, Index seed) {
  // A stream that no method draws its own practice clouds from.
  constexpr Index kTestStream = 7001;
  return split_for_validation(observations, design, Random(seed).branch(kTestStream));
}

TestSet make_test_set(const PreprocessedInput& preprocessed, ValidationSplit split) {
  // Screened afresh, so that no hidden value decides what a method sees.
  if (preprocessed.accepted.count() > preprocessed.observations.count()) {
    const Quantity quantity = preprocessed.cube.header.find_quantity();
    for (Observations* part : {&split.training, &split.visible})
      *part = remove_cells(*part, classify_outliers(*part, preprocessed.space.transform, quantity).suspects);
  }
  return {std::move(split),
          [transform = preprocessed.space.transform,
           range = preprocessed.space.get_estimate_range(preprocessed.cube.header)](std::span<float> values) {
            invert(transform, values);
            for (float& value : values)
              value = static_cast<float>(std::min(std::max<double>(value, range.lowest), range.highest));
          }};
}

std::string describe(const SplitDesign& design, const TimeAxis& time) {
  constexpr std::array kShapes = {"under the clouds of other dates", "at random", "by whole dates"};
  std::string text = std::format("hidden {}", kShapes.at(std::to_underlying(design.shape)));
  if (design.period) {
    text += std::format(" from {} to {}, a period that no method was fitted to", date_text(time, design.period->first),
                        date_text(time, design.period->last - 1));
  }
  return text;
}

}  // namespace halocline::jobs
