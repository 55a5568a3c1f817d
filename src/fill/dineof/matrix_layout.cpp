#include "fill/dineof/matrix_layout.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"

namespace halocline {
namespace {

struct Moments {
  double count = 0;
  double mean = 0;
  double variance = 0;
};

template <class Term>
double compute_mean(const Observations& observations, const Term& term) {
  std::vector<double> sums(observations.dates());
  parallel_for(observations.dates(), [&](Index date) {
    const Loaded<Observation> scene = observations.scene(date);
    sums[date] = std::transform_reduce(scene.begin(), scene.end(), 0.0, std::plus(),
                                       [&](const Observation& cell) { return term(cell.value); });
  });
  return observations.domain().world.reduced(std::reduce(sums.begin(), sums.end()), mpi::Reduction::sum) /
         static_cast<double>(std::max<Index>(1, observations.count()));
}

Moments compute_moments(const Observations& observations) {
  const double mean = compute_mean(observations, [](double value) { return value; });
  return {static_cast<double>(observations.count()), mean,
          compute_mean(observations, [=](double value) { return (value - mean) * (value - mean); })};
}

Moments pooled(std::span<const Moments> parts) {
  Moments all;
  for (const Moments& part : parts) all.count += part.count;
  if (all.count == 0) fail("dineof has no observation to work on");
  for (const Moments& part : parts) all.mean += part.count / all.count * part.mean;
  for (const Moments& part : parts)
    all.variance += part.count / all.count * (part.variance + std::pow(part.mean - all.mean, 2));
  return all;
}

/// The observations of each pixel on the dates that are columns.
std::vector<std::int32_t> counts_by_pixel(const Observations& observations, std::span<const std::int32_t> columns) {
  std::vector<std::int32_t> counts(observations.domain().tile.area());
  observations.for_each_by_pixel([&](Index date, std::span<const Observation> part) {
    if (columns[date] == MatrixLayout::kLeftOut) return;
    for (const Observation& cell : part) ++counts[cell.pixel];
  });
  return counts;
}

SparseRows get_entries(const MatrixLayout& layout, std::span<const Observations> variables) {
  std::vector<std::int32_t> lengths(layout.local_rows);
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const std::vector<std::int32_t> counts = counts_by_pixel(variables[i], layout.columns);
    for (std::size_t pixel = 0; pixel < counts.size(); ++pixel) {
      if (const Index row = layout.parts[i].rows[pixel]; row != MatrixLayout::kLeftOut) lengths[row] = counts[pixel];
    }
  }
  return {layout.domain().resources, lengths, std::ssize(layout.dates), [&](SparseRows::Collector& entries) {
            for (std::size_t i = 0; i < variables.size(); ++i) {
              const MatrixLayout::Part& part = layout.parts[i];
              variables[i].for_each_by_pixel([&](Index date, std::span<const Observation> cells) {
                if (layout.columns[date] == MatrixLayout::kLeftOut) return;
                for (const auto [pixel, value] : cells) {
                  entries.add(part.rows[pixel], layout.columns[date],
                              static_cast<float>((value - part.offset) / part.scale));
                }
              });
            }
          }};
}

}  // namespace

MatrixLayout::MatrixLayout(std::span<const Observations> variables, bool normalise, double coverage) {
  std::vector<Moments> moments;
  for (const Observations& variable : variables) {
    Part& part = parts.emplace_back(variable.shared_domain());
    Moments& own = moments.emplace_back(compute_moments(variable));
    if (!normalise) continue;
    part.offset = std::exchange(own.mean, 0);
    if (own.variance > 0) part.scale = std::sqrt(std::exchange(own.variance, 1));
  }
  const Moments all = pooled(moments);
  mean = all.mean;
  if (all.variance > 0) deviation = std::sqrt(all.variance);
  for (Part& part : parts) part.offset += mean * part.scale;

  columns.assign(variables.front().dates(), kLeftOut);
  for (Index date = 0; date < std::ssize(columns); ++date) {
    Index count = 0;
    for (const Observations& variable : variables) count += variable.count(date);
    if (static_cast<double>(count * std::ssize(columns)) < coverage * all.count) continue;
    columns[date] = static_cast<std::int32_t>(dates.size());
    dates.push_back(date);
  }

  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Domain& on = *parts[i].domain;
    const std::vector<std::int32_t> counts = counts_by_pixel(variables[i], columns);
    const auto total = static_cast<double>(on.world.sum(std::reduce(counts.begin(), counts.end(), Index{0})));
    const double least = coverage * total / static_cast<double>(on.water_pixels);
    parts[i].rows.assign(counts.size(), kLeftOut);
    for (std::size_t pixel = 0; pixel < counts.size(); ++pixel) {
      if (on.water.values()[pixel] != 0 && counts[pixel] >= least)
        parts[i].rows[pixel] = static_cast<std::int32_t>(local_rows++);
    }
  }
  if (domain().world.max(local_rows) > std::numeric_limits<std::int32_t>::max())
    fail("a rank has over 2^31 pixels of these variables; use more ranks");
  cells = domain().world.sum(local_rows) * std::ssize(dates);
}

RowMatrix MatrixLayout::matrix(std::span<const Observations> known, std::span<const Observations> withheld) const {
  return {domain().world, get_entries(*this, known), get_entries(*this, withheld)};
}

}  // namespace halocline
