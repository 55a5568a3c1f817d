#include "learn/linear/linear_start.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/vectors.h"
#include "learn/gathered_rows.h"
#include "learn/linear/least_squares.h"

namespace halocline {
namespace {

constexpr double kSampledRows = 30000;
/// Rows of one date go together, so they say far less than their number suggests.
constexpr double kRidge = 0.1;

void add_weighted(const Table& table, std::span<const float> weights, float sign, float* sums) {
  for (Index k = 0; k < std::ssize(weights); ++k) {
    for_lanes(table.rows(),
              [sums, weight = sign * weights[k], value = table.data(k)](Index i) { sums[i] += weight * value[i]; });
  }
}

class StartedPredictor final : public Predictor {
 public:
  StartedPredictor(std::vector<float> weights, std::unique_ptr<const Predictor> rest, float shrinkage)
      : weights_(std::move(weights)), rest_(std::move(rest)), shrinkage_(shrinkage) {}

  [[nodiscard]] Index columns() const override { return rest_->columns(); }
  [[nodiscard]] std::vector<double> importance() const override { return rest_->importance(); }

  void predict(const Table& features, std::span<float> predictions) const override {
    rest_->predict(features, predictions);
    for_lanes(features.rows(), [out = predictions.data(), shrinkage = shrinkage_](Index i) { out[i] *= shrinkage; });
    add_weighted(features, weights_, 1, predictions.data());
  }

  void save(Archive& archive) const override {
    rest_->save(archive);
    archive.put("linear_weights", weights_);
    archive.put_number("trust", shrinkage_);
  }

 private:
  std::vector<float> weights_;
  std::unique_ptr<const Predictor> rest_;
  float shrinkage_;
};

/// Some rows of some columns, the same on every rank. Collective.
TrainingSet draw_sample(const mpi::Communicator& world, const TrainingSet& rows, Index terms, Random random) {
  const double share = kSampledRows / static_cast<double>(world.sum(rows.features.rows()));
  std::vector<Index> chosen;
  for (Index row = 0; row < rows.features.rows(); ++row) {
    if (random.uniform(rows.keys[row]) < share) chosen.push_back(row);
  }
  TrainingSet sample(terms, std::ssize(chosen));
  sample.features.set_rows(std::ssize(chosen));
  for (const Index row : chosen) {
    for (Index k = 0; k < terms; ++k) sample.features.data(k)[sample.keys.size()] = rows.features.data(k)[row];
    sample.keys.push_back(rows.keys[row]);
    sample.targets.push_back(rows.targets[row]);
  }
  return gathered(world, sample);
}

std::vector<float> ridge_weights(const TrainingSet& sample) {
  const Table& table = sample.features;
  std::vector<double> scales;
  for (Index k = 0; k < table.columns(); ++k) {
    double squares = 0;
    for (const double value : table.column(k)) squares += value * value;
    scales.push_back(squares > 0 ? std::sqrt(static_cast<double>(table.rows()) / squares) : 0);
  }
  // A further row for each weight draws it toward zero.
  const std::vector<double> scaled =
      least_squares(table.rows() + table.columns(), table.columns(), [&](Index row, std::span<double> terms) {
        for (Index k = 0; k < table.columns(); ++k) {
          const double penalty = row - table.rows() == k ? std::sqrt(kRidge * static_cast<double>(table.rows())) : 0;
          terms[k] = row < table.rows() ? table.data(k)[row] * scales[k] : penalty;
        }
        return row < table.rows() ? sample.targets[row] : 0.0;
      });
  std::vector<float> weights(scaled.size());
  std::ranges::transform(scaled, scales, weights.begin(),
                         [](double weight, double scale) { return static_cast<float>(weight * scale); });
  return weights;
}

}  // namespace

std::unique_ptr<const Predictor> LinearStart::fit(const mpi::Communicator& world, TrainingSet rows,
                                                  Random random) const {
  if (terms_ == 0)
    return std::make_unique<StartedPredictor>(std::vector<float>(), rest_->fit(world, std::move(rows), random),
                                              shrinkage_);
  std::vector<float> weights = ridge_weights(draw_sample(world, rows, terms_, random.branch(0)));
  add_weighted(rows.features, weights, -1, rows.targets.data());
  return std::make_unique<StartedPredictor>(std::move(weights), rest_->fit(world, std::move(rows), random.branch(1)),
                                            shrinkage_);
}

std::unique_ptr<const Predictor> LinearStart::load(const Archive& archive) const {
  if (terms_ == 0) return std::make_unique<StartedPredictor>(std::vector<float>(), rest_->load(archive), shrinkage_);
  std::vector<float> weights = archive.get<float>("linear_weights");
  Archive::require(std::ssize(weights) == terms_, "linear_weights");
  return std::make_unique<StartedPredictor>(std::move(weights), rest_->load(archive),
                                            static_cast<float>(archive.number("trust")));
}

Index LinearStart::fit_bytes(Index rows, Index all_rows, Index columns) const {
  return rest_->fit_bytes(rows, all_rows, columns) + (static_cast<Index>(kSampledRows) * (terms_ + 8) * 8);
}

}  // namespace halocline
