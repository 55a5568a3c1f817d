#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "retrieve/models.h"
#include "retrieve/train/samples.h"

namespace halocline {

/// How far a prediction can be trusted. These numbers are stored in users' files.
enum class Support : std::int8_t { no_input, ok, incomplete, extrapolated };
constexpr std::array<const char*, 4> kSupportNames = {"no_input", "ok", "incomplete", "extrapolated"};

/// In the target's own units, with a 90% interval.
struct Predictions {
  void resize(Index rows);

  std::vector<float> values;
  std::vector<float> lower;
  std::vector<float> upper;
  std::vector<Support> support;
};

/// A model that is ready to be fitted.
struct Learner {
  std::string name;
  /// Its line in the table of models.
  std::string kind;
  std::shared_ptr<const Regressor> regressor;
  /// What the regressor predicts.
  Transform transform = Transform::none;
  /// Empty where the selection decides.
  std::vector<Feature> own_features;
};

/// A fitted model with all that it needs to turn inputs into predictions: what `fit` saves and `apply` loads.
class Retrieval {
 public:
  /// On this process alone.
  Retrieval(const Learner& learner, const Samples& samples, std::span<const Feature> features,
            std::span<const Index> rows, Random random);
  explicit Retrieval(const Archive& archive);
  void save(Archive& archive) const;

  [[nodiscard]] const std::string& kind() const { return kind_; }
  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const Predictor& predictor() const { return *predictor_; }
  /// Only those that its features use.
  [[nodiscard]] const std::vector<std::string>& input_names() const { return input_names_; }

  /// Sizes the interval by the errors on rows that the model did not see. Both are in the target's transform.
  void calibrate(std::span<const float> observed, std::span<const float> predicted);
  /// In the target's transform, for some of the samples that it was made with.
  [[nodiscard]] std::vector<float> estimates(const Samples& samples, std::span<const Index> rows) const;
  /// `inputs` has a column for each of `input_names`, and `features` is working space.
  void predict(const Table& inputs, Table& features, Predictions& predictions) const;

 private:
  void estimate(const Table& features, std::span<float> values) const;

  std::string kind_;
  Target target_;
  Transform transform_;
  std::vector<std::string> input_names_;
  std::vector<Feature> features_;
  /// The training range of each input, and then of each feature.
  std::vector<float> lowest_;
  std::vector<float> highest_;
  /// From a prediction to its bounds, in the target's transform.
  std::vector<float> margins_ = {0, 0};
  std::unique_ptr<const Predictor> predictor_;
};

}  // namespace halocline
