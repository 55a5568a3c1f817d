#include "retrieve/retrieval.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/error.h"
#include "core/vectors.h"
#include "learn/local_regressor.h"

namespace halocline {
namespace {

constexpr double kVersion = 1;

std::string numbered(const char* name, std::size_t number) { return name + ("/" + std::to_string(number)); }

Transform transform_in(const Archive& archive, const std::string& name) { return parse_transform(archive.text(name)); }

}  // namespace

void Predictions::resize(Index rows) {
  for (std::vector<float>* part : {&values, &lower, &upper}) part->resize(rows);
  support.resize(rows);
}

Retrieval::Retrieval(const Learner& learner, const Samples& samples, std::span<const Feature> features,
                     std::span<const Index> rows, Random random)
    : kind_(learner.kind),
      target_(samples.target),
      transform_(learner.transform),
      features_(features.begin(), features.end()) {
  TrainingSet set = samples.training_set(features, rows, transform_);
  if (set.keys.empty()) fail("{} has no row to learn from: it needs targets above zero", learner.name);
  const auto add_range = [&](const auto& values) {
    lowest_.push_back(std::ranges::fold_left(values, HUGE_VALF, std::fminf));
    highest_.push_back(std::ranges::fold_left(values, -HUGE_VALF, std::fmaxf));
  };
  for (Feature& feature : features_) {
    for (Index& input : feature.inputs) {
      const std::string& name = samples.input_names[input];
      if (!std::ranges::contains(input_names_, name)) {
        input_names_.push_back(name);
        add_range(set.keys | std::views::transform([&](Index row) { return samples.inputs.data(input)[row]; }));
      }
      input = std::ranges::find(input_names_, name) - input_names_.begin();
    }
  }
  for (Index column = 0; column < set.features.columns(); ++column) add_range(set.features.column(column));
  if (std::ranges::any_of(rows, [&](Index row) { return samples.observed[row] < 0; })) target_.floor = -HUGE_VALF;
  predictor_ = learner.regressor->fit({}, std::move(set), random);
}

void Retrieval::calibrate(std::span<const float> observed, std::span<const float> predicted) {
  std::vector<float> errors(observed.size());
  std::ranges::transform(observed, predicted, errors.begin(), std::minus());
  std::ranges::sort(errors);
  // A new error falls below the k-th of n with a chance of k / (n + 1).
  const Index tail = std::max<Index>(0, ((std::ssize(errors) + 1) / 20) - 1);
  margins_ = {std::min(0.0F, errors[tail]), std::max(0.0F, errors[errors.size() - 1 - tail])};
}

void Retrieval::estimate(const Table& features, std::span<float> values) const {
  predictor_->predict(features, values);
  if (transform_ != target_.transform) {
    invert(transform_, values);
    for (float& value : values) value = forward(target_.transform, std::min(value, 1e14F));
  }
  if (target_.transform == Transform::log10) return;
  for (float& value : values) value = std::max(value, target_.floor);
}

std::vector<float> Retrieval::estimates(const Samples& samples, std::span<const Index> rows) const {
  std::vector<Feature> features = features_;
  for (Feature& feature : features) {
    for (Index& input : feature.inputs)
      input = std::ranges::find(samples.input_names, input_names_[input]) - samples.input_names.begin();
  }
  std::vector<float> values(rows.size());
  estimate(get_features(features, get_rows(samples.inputs, rows)), values);
  return values;
}

void Retrieval::predict(const Table& inputs, Table& features, Predictions& predictions) const {
  const Index rows = inputs.rows();
  if (features.columns() != std::ssize(features_) || features.capacity() < rows)
    features = Table(std::ssize(features_), rows);
  compute_features(features_, inputs, features);
  predictions.resize(rows);
  estimate(features, predictions.values);
  for (const auto& [part, margin] : {std::pair{&predictions.lower, margins_[0]}, {&predictions.upper, margins_[1]}}) {
    for (Index row = 0; row < rows; ++row) (*part)[row] = predictions.values[row] + margin;
    invert(target_.transform, *part);
    for (float& bound : *part) bound = std::max(bound, target_.floor);
  }
  invert(target_.transform, predictions.values);

  enum Seen : std::uint8_t { value = 1, gap = 2, outlier = 4 };
  std::vector<std::int32_t> seen(rows);
  for (Index at = 0; at < std::ssize(lowest_); ++at) {
    const float* values = at < inputs.columns() ? inputs.data(at) : features.data(at - inputs.columns());
    for_lanes(rows, [values, out = seen.data(), lowest = lowest_[at], highest = highest_[at]](Index i) {
      out[i] |= (std::isnan(values[i]) ? gap : value) | (values[i] < lowest ? outlier : 0) |
                (values[i] > highest ? outlier : 0);
    });
  }
  std::ranges::transform(seen, predictions.support.begin(), [](std::int32_t marks) {
    using enum Support;
    return marks >= outlier ? extrapolated : marks == value ? ok : marks == gap ? no_input : incomplete;
  });
}

void Retrieval::save(Archive& archive) const {
  archive.put_number("version", kVersion);
  archive.put_text("kind", kind_);
  archive.put_text("target/name", target_.name);
  archive.put_text("target/units", target_.units);
  archive.put_text("target/transform", transform_name(target_.transform));
  archive.put_number("target/floor", target_.floor);
  archive.put_text("transform", transform_name(transform_));
  archive.put("lowest", lowest_);
  archive.put("highest", highest_);
  archive.put("margins", margins_);
  for (std::size_t i = 0; i < input_names_.size(); ++i) archive.put_text(numbered("inputs", i), input_names_[i]);
  for (std::size_t i = 0; i < features_.size(); ++i) {
    std::vector<Index> numbers = features_[i].inputs;
    numbers.push_back(std::to_underlying(features_[i].kind));
    archive.put(numbered("features", i), numbers);
  }
  Archive part;
  predictor_->save(part);
  archive.put_part("predictor", part);
}

Retrieval::Retrieval(const Archive& archive)
    : kind_(archive.text("kind")),
      target_{archive.text("target/name"), archive.text("target/units"), transform_in(archive, "target/transform"),
              static_cast<float>(archive.number("target/floor"))},
      transform_(transform_in(archive, "transform")),
      lowest_(archive.get<float>("lowest")),
      highest_(archive.get<float>("highest")),
      margins_(archive.get<float>("margins")),
      predictor_(ModelSettings().make(kind_)->load(archive.part("predictor"))) {
  Archive::require(archive.number("version") == kVersion, "version");
  while (archive.has(numbered("inputs", input_names_.size())))
    input_names_.push_back(archive.text(numbered("inputs", input_names_.size())));
  while (std::ssize(features_) < predictor_->columns()) {
    const auto numbers = archive.get<Index>(numbered("features", features_.size()));
    Archive::require(numbers.size() > 1, "features");
    features_.push_back({static_cast<Feature::Kind>(numbers.back()), {numbers.begin(), numbers.end() - 1}});
    for (const Index input : features_.back().inputs)
      Archive::require(input >= 0 && input < std::ssize(input_names_), "features");
  }
  Archive::require(lowest_.size() == input_names_.size() + features_.size() && highest_.size() == lowest_.size() &&
                       margins_.size() == 2,
                   "lowest");
}

}  // namespace halocline
