#include "prepare/generated_sea.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/field.h"
#include "prepare/transform.h"

namespace halocline {
namespace {

constexpr Index kProbes = 20000;
constexpr CivilDate kFirstDate{2021, 1, 1};

/// The value that this share of the probes lie below. Shares of 0 and 1 give one beyond any value.
float threshold(std::vector<float> probes, double share) {
  if (share <= 0 || share >= 1 || probes.empty()) return share <= 0 ? -4 : 4;
  std::ranges::sort(probes);
  return probes[static_cast<std::size_t>(share * static_cast<double>(probes.size()))];
}

}  // namespace

GeneratedSea::GeneratedSea(const SeaShape& shape, Random random)
    : shape_(shape),
      random_(random),
      coast_{.random = random.branch(0),
             .length = std::max(16.0, static_cast<double>(std::max(shape.rows, shape.columns)) / 4),
             .octaves = 5},
      patches_{.random = random.branch(1), .length = 32, .duration = 400, .octaves = 2},
      blooms_{.random = random.branch(2), .length = 48, .duration = 14, .octaves = 4, .drift_y = 0.5, .drift_x = -0.2},
      clouds_{.random = random.branch(3), .length = 72, .duration = 1.6, .octaves = 5, .drift_y = 3, .drift_x = 14} {
  // The shore and the clouds' edges are set where random probes give the shares that were asked for.
  const Random draws = random.branch(4);
  const auto probe = [&](Index index, bool clouds) {
    const Index y = draws.below(shape.rows, 3 * index);
    const Index x = draws.below(shape.columns, (3 * index) + 1);
    float value = 0;
    if (clouds) {
      cloudiness(draws.below(shape.dates, (3 * index) + 2), y, x, std::span(&value, 1));
    } else {
      offshore(y, x, std::span(&value, 1));
    }
    return value;
  };
  std::vector<float> depths(kProbes);
  for (Index index = 0; index < kProbes; ++index) depths[index] = probe(index, false);
  shore_ = threshold(depths, 1 - shape.water);
  std::vector<float> skies;
  for (Index index = 0; index < kProbes; ++index) {
    if (depths[index] >= shore_) skies.push_back(probe(index, true));
  }
  cloud_edge_ = threshold(skies, 1 - shape.missing);
}

Grid GeneratedSea::grid() const {
  const double step =
      std::min({0.01, 100 / static_cast<double>(shape_.rows), 200 / static_cast<double>(shape_.columns)});
  Grid grid{.y = {}, .x = {}, .geographic = true};
  for (Index y = 0; y < shape_.rows; ++y)
    grid.y.push_back(30 + (step * static_cast<double>(y - floor_div(shape_.rows, 2))));
  for (Index x = 0; x < shape_.columns; ++x)
    grid.x.push_back(-60 + (step * static_cast<double>(x - floor_div(shape_.columns, 2))));
  return grid;
}

TimeAxis GeneratedSea::time() const {
  TimeAxis time;
  for (Index date = 0; date < shape_.dates; ++date)
    time.days.push_back(static_cast<double>(day_number(time.calendar, kFirstDate) + date));
  return time;
}

void GeneratedSea::offshore(Index y, Index x0, std::span<float> row) const {
  for (Index i = 0; i < std::ssize(row); ++i) row[i] = static_cast<float>(x0 + i) / static_cast<float>(shape_.columns);
  coast_.add_to(row, 0, y, x0, 0.35F);
  for (float& value : row) value -= shore_;
}

void GeneratedSea::chlorophyll(Index date, Index y, Index x0, std::span<const float> offshore,
                               std::span<float> row) const {
  const double season = 2 * std::numbers::pi * static_cast<double>(date) / 365.25;
  const auto spring = static_cast<float>((0.3 * std::sin(season - 0.4)) + (0.12 * std::sin((2 * season) - 2)));
  const Random noise = random_.branch(5).branch(date).branch(y);
  std::ranges::fill(row, 0);
  blooms_.add_to(row, date, y, x0, 0.5F);
  for (Index i = 0; i < std::ssize(row); ++i) {
    const float coastal = 1 / (1 + (8 * std::max(0.0F, offshore[i])));
    // Blooms rise further above the usual than lulls fall below it.
    const float bloom = row[i] * (1 + std::max(0.0F, row[i]));
    const auto jitter = static_cast<float>(noise.uniform(2 * (x0 + i)) - noise.uniform((2 * (x0 + i)) + 1));
    row[i] = coastal - 0.5F + ((spring + bloom) * (0.6F + (0.6F * coastal))) + (0.08F * jitter);
  }
  patches_.add_to(row, date, y, x0, 0.15F);
  invert(Transform::log10, row);
  for (Index i = 0; i < std::ssize(row); ++i) row[i] = offshore[i] >= 0 ? row[i] : kMissing;
}

void GeneratedSea::cloudiness(Index date, Index y, Index x0, std::span<float> row) const {
  float weather = 0;
  Noise{.random = random_.branch(6), .length = 1, .duration = 2.5, .octaves = 1}.add_to(std::span(&weather, 1), date, 0,
                                                                                        0, 0.7F);
  std::ranges::fill(row, weather - cloud_edge_);
  clouds_.add_to(row, date, y, x0);
}

}  // namespace halocline
