#include "learn/kernel/knn.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <nanoflann.hpp>
#include <span>
#include <utility>

#include "learn/gathered_rows.h"

namespace halocline {
namespace {

/// Standardised rows, one after another, in the form that nanoflann reads.
struct Points {
  std::vector<float> means;
  std::vector<float> deviations;
  std::vector<float> coordinates;
  std::vector<float> targets;

  [[nodiscard]] Index columns() const { return std::ssize(means); }
  void standardise(const Table& table, Index row, float* out) const {
    for (Index column = 0; column < columns(); ++column) {
      const float value = table.data(column)[row];
      out[column] = std::isnan(value) ? 0 : (value - means[column]) / deviations[column];
    }
  }

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return targets.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t row, std::size_t column) const {
    return coordinates[(row * means.size()) + column];
  }
  template <class Bounds>
  bool kdtree_get_bbox(Bounds& /*bounds*/) const {
    return false;
  }
};

/// The nearest rows so far, as distances with their rows, so that ties go to the earlier row.
struct Nearest {
  using DistanceType = float;
  using IndexType = std::uint32_t;

  std::vector<std::pair<float, std::uint32_t>> rows;

  // The names below are nanoflann's. The slack keeps its rounding from deciding a tie.
  // NOLINTBEGIN(readability-identifier-naming)
  [[nodiscard]] float worstDist() const { return (rows.back().first * 1.0001F) + 1e-30F; }
  bool addPoint(float distance, std::uint32_t row) {
    const std::pair found(distance, row);
    if (found >= rows.back() || std::ranges::contains(rows, row, &std::pair<float, std::uint32_t>::second)) return true;
    rows.pop_back();
    rows.insert(std::ranges::upper_bound(rows, found), found);
    return true;
  }
  // NOLINTEND(readability-identifier-naming)
  [[nodiscard]] static bool full() { return true; }
  static void sort() {}
};

template <class Metric>
class KnnPredictor final : public Predictor {
 public:
  KnnPredictor(const KnnOptions& options, Points points)
      : options_(options),
        points_(std::move(points)),
        metric_(points_),
        index_(static_cast<int>(points_.columns()), points_, {16}) {}

  [[nodiscard]] Index columns() const override { return points_.columns(); }

  void predict(const Table& features, std::span<float> predictions) const override {
    std::vector<float> query(columns());
    Nearest nearest;
    for (Index row = 0; row < std::min(options_.neighbours, std::ssize(points_.targets)); ++row)
      nearest.rows.emplace_back(0, row);
    for (Index row = 0; row < features.rows(); ++row) {
      points_.standardise(features, row, query.data());
      // The last cell's neighbours are nearly this one's, so they rule out most of the tree at once.
      for (auto& [distance, neighbour] : nearest.rows)
        distance = metric_.evalMetric(query.data(), neighbour, query.size());
      std::ranges::sort(nearest.rows);
      index_.findNeighbors(nearest, query.data());
      predictions[row] = compute_mean(nearest);
    }
  }

  void save(Archive& archive) const override {
    archive.put("means", points_.means);
    archive.put("deviations", points_.deviations);
    archive.put("coordinates", points_.coordinates);
    archive.put("targets", points_.targets);
  }

 private:
  [[nodiscard]] float compute_mean(const Nearest& nearest) const {
    double total = 0;
    double weights = 0;
    for (const auto& [measure, row] : nearest.rows) {
      const double distance = options_.p == 2 ? std::sqrt(measure) : measure;
      const double weight = options_.by_distance ? 1 / (distance + 1e-30) : 1;
      total += weight * points_.targets[row];
      weights += weight;
    }
    return static_cast<float>(total / weights);
  }

  KnnOptions options_;
  Points points_;
  Metric metric_;
  nanoflann::KDTreeSingleIndexAdaptor<Metric, Points> index_;
};

std::unique_ptr<const Predictor> make_predictor(const KnnOptions& options, Points points) {
  if (options.p == 1)
    return std::make_unique<KnnPredictor<nanoflann::L1_Adaptor<float, Points>>>(options, std::move(points));
  return std::make_unique<KnnPredictor<nanoflann::L2_Simple_Adaptor<float, Points>>>(options, std::move(points));
}

}  // namespace

std::vector<Setting> KnnOptions::declared() const {
  return {Setting::integer("neighbours", neighbours, 1, 200, "The number of rows behind each estimate"),
          Setting::choice("weights", by_distance ? "distance" : "uniform", {"distance", "uniform"},
                          "How they are weighted: distance, or uniform"),
          Setting::integer("p", p, 1, 2, "1 for Manhattan distance, 2 for Euclidean")};
}

KnnOptions KnnOptions::from(const Settings& settings) {
  return {.neighbours = settings.integer("neighbours"),
          .by_distance = settings.text("weights") == "distance",
          .p = settings.integer("p")};
}

std::unique_ptr<const Predictor> Knn::fit(const mpi::Communicator& world, TrainingSet rows, Random /*random*/) const {
  rows = gathered(world, rows);
  Points points;
  for (Index column = 0; column < rows.features.columns(); ++column) {
    double count = 0;
    double total = 0;
    double squares = 0;
    for (const double value : rows.features.column(column)) {
      if (std::isnan(value)) continue;
      count += 1;
      total += value;
      squares += value * value;
    }
    const double mean = total / std::max(1.0, count);
    const double variance = (squares - (total * mean)) / static_cast<double>(rows.features.rows());
    points.means.push_back(static_cast<float>(mean));
    points.deviations.push_back(variance > 1e-12 * mean * mean ? static_cast<float>(std::sqrt(variance)) : 1);
  }
  points.coordinates.resize(rows.features.rows() * points.columns());
  for (Index row = 0; row < rows.features.rows(); ++row)
    points.standardise(rows.features, row, &points.coordinates[row * points.columns()]);
  points.targets = std::move(rows.targets);
  return make_predictor(options_, std::move(points));
}

std::unique_ptr<const Predictor> Knn::load(const Archive& archive) const {
  Points points{archive.get<float>("means"), archive.get<float>("deviations"), archive.get<float>("coordinates"),
                archive.get<float>("targets")};
  Archive::require(points.deviations.size() == points.means.size() && !points.coordinates.empty() &&
                       points.coordinates.size() == points.targets.size() * points.means.size(),
                   "coordinates");
  return make_predictor(options_, std::move(points));
}

Index Knn::fit_bytes(Index /*rows*/, Index all_rows, Index columns) const { return all_rows * ((12 * columns) + 48); }

}  // namespace halocline
