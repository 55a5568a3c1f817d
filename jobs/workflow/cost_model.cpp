#include "jobs/workflow/cost_model.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "decomposition/memory/sizing.h"
#include "evaluate/gap_filler.h"
#include "fill/cloudboost/cloud_features.h"

namespace halocline::jobs {
namespace {

/// Seconds of one core, for each of these.
constexpr double kGridCell = 20e-9;
constexpr double kObservation = 450e-9;
constexpr double kWaterCell = 130e-9;
constexpr double kTrainingRow = 20e-6;
/// The rounds of messages for each date, and what one takes for each doubling of the ranks.
constexpr double kExchangesPerDate = 40;
constexpr double kLatency = 10e-6;
/// One rank appends a compressed file's chunks, and reads them back.
constexpr double kAppendedBytesPerSecond = 400e6;

/// The time for each water cell, against cloudboost's.
double relative_cost(const std::string& method) {
  static const std::map<std::string, double> costs = {{"xgboost", 2},        {"idw", 3},          {"dineof", 3},
                                                      {"random-forest", 20}, {"extra-trees", 20}, {"knn", 40},
                                                      {"lstm", 50},          {"dincae", 50}};
  return costs.contains(method) ? costs.at(method) : 1;
}

}  // namespace

Cost cost_of_fill(const std::string& method, bool compressed, const CubeSize& cube_size, const Spread& spread) {
  const auto real = [](Index count) { return static_cast<double>(count); };
  const double grid_cells = real(cube_size.grid_pixels) * real(cube_size.dates);
  const double water_cells = real(cube_size.water_pixels) * real(cube_size.dates);
  const double observations = real(cube_size.observations);
  const double rows = 120000 * std::sqrt(std::max(1.0, real(cube_size.water_pixels) / 250000));
  const double output = compressed ? (5 * water_cells) + (8 * observations) : 13 * grid_cells;

  const double shared =
      (kGridCell * grid_cells) + (kObservation * observations) + (kWaterCell * relative_cost(method) * water_cells);
  Cost cost{.output_bytes = std::llround(output)};
  // More workers hardly speed up training, whose every tree level is a round of messages.
  cost.seconds = (shared * spread.imbalance / real(spread.ranks * spread.threads)) +
                 (kTrainingRow * rows / real(spread.threads)) +
                 (real(cube_size.dates) * kExchangesPerDate * kLatency * std::log2(real(spread.ranks))) +
                 (compressed ? output / kAppendedBytesPerSecond : 0);

  const FeatureSet features = cloud_features();
  const MemoryNeeds needs = features.needs + kConsumerNeeds;
  const double table = rows * spread.imbalance / real(spread.ranks) * real((6 * features.columns()) + 80);
  const Index working =
      needs.bytes + (spread.largest_tile * (needs.pixel_bytes + needs.cell_bytes)) + std::llround(table);
  // A sample as it was read, its transformed value, its sums over later dates, its share of the practice and of the
  // first guess; and the space-time smoother.
  cost.scratch_bytes = (cube_size.observations * (16 + 8 + 32 + 4 + 8)) + std::llround(grid_cells / 2);
  cost.min_memory = memory_for(working, 0);
  cost.ample_memory =
      memory_for(working, std::llround(real(cost.scratch_bytes) * spread.imbalance / real(spread.ranks)));
  return cost;
}

}  // namespace halocline::jobs
