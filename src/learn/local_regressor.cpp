#include "learn/local_regressor.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/gathered_rows.h"

namespace halocline {

std::unique_ptr<const Predictor> LocalRegressor::fit(const mpi::Communicator& world, TrainingSet rows,
                                                     Random random) const {
  rows = gathered(world, rows);
  return fit_here(std::move(rows), random);
}

Index LocalRegressor::fit_bytes(Index /*rows*/, Index all_rows, Index columns) const {
  constexpr Index kCaches = Index{128} << 20;
  return kCaches + (all_rows * ((24 * columns) + 128));
}

std::vector<Index> shuffled(Index count, Random random) {
  std::vector<Index> order(count);
  std::ranges::iota(order, 0);
  for (Index i = count - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1, i)]);
  return order;
}

Table get_rows(const Table& table, std::span<const Index> rows) {
  Table part(table.columns(), std::ssize(rows));
  part.set_rows(std::ssize(rows));
  for (Index column = 0; column < table.columns(); ++column)
    std::ranges::transform(rows, part.data(column), [&](Index row) { return table.data(column)[row]; });
  return part;
}

TrainingSet get_rows(const TrainingSet& all, std::span<const Index> rows) {
  TrainingSet part(0, 0);
  part.features = get_rows(all.features, rows);
  for (const Index row : rows) {
    part.targets.push_back(all.targets[row]);
    part.keys.push_back(all.keys[row]);
  }
  return part;
}

TrainingSet draw_sample(const TrainingSet& all, Index count, Random random) {
  std::vector<Index> rows = shuffled(all.features.rows(), random);
  rows.resize(std::min(count, all.features.rows()));
  return get_rows(all, rows);
}

Standardiser Standardiser::of(std::span<const float> values) {
  const auto compute_mean = [&](const auto& term) {
    double total = 0;
    double count = 0;
    for (const float value : values) {
      if (!std::isfinite(value)) continue;
      total += term(double{value});
      ++count;
    }
    return total / std::max(1.0, count);
  };
  const double mean = compute_mean([](double value) { return value; });
  const double variance = compute_mean([&](double value) { return (value - mean) * (value - mean); });
  return {static_cast<float>(mean), static_cast<float>(std::sqrt(variance))};
}

Scaling Scaling::take_from(TrainingSet& rows) {
  const auto take = [](std::span<float> values) {
    const Standardiser standardiser = Standardiser::of(values);
    std::ranges::transform(values, values.begin(), standardiser);
    return standardiser;
  };
  Scaling scaling{.target = take(rows.targets)};
  for (Index column = 0; column < rows.features.columns(); ++column)
    scaling.columns.push_back(take(rows.features.column(column)));
  return scaling;
}

void Scaling::save(Archive& archive) const {
  std::vector<float> pairs = {target.mean, target.deviation};
  for (const auto [mean, deviation] : columns) pairs.insert(pairs.end(), {mean, deviation});
  archive.put("scaling", pairs);
}

Scaling Scaling::load(const Archive& archive) {
  const auto pairs = archive.get<float>("scaling");
  Archive::require(pairs.size() >= 4 && pairs.size() % 2 == 0, "scaling");
  Scaling scaling{.target = {pairs[0], pairs[1]}};
  for (std::size_t i = 2; i < pairs.size(); i += 2) scaling.columns.push_back({pairs[i], pairs[i + 1]});
  return scaling;
}

}  // namespace halocline
