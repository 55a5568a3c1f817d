#include "fill/dineof/eofs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/parallel.h"
#include "core/vectors.h"
#include "fill/baselines/idw.h"

namespace halocline {
namespace {

double sign_of_largest(const Matrix& matrix, Index column) {
  // The margin keeps rounding from choosing between weights of one size.
  constexpr double kMargin = 1 + 1e-6;
  double largest = 0;
  for (Index row = 0; row < matrix.rows(); ++row) {
    if (std::abs(matrix(row, column)) > kMargin * std::abs(largest)) largest = matrix(row, column);
  }
  return std::copysign(1, largest);
}

void interpolate_series(const MatrixLayout& layout, Matrix& series) {
  const std::vector<double>& days = layout.domain().time.days;
  for (Index date = 0; date < series.rows(); ++date) {
    if (layout.columns[date] != MatrixLayout::kLeftOut) continue;
    const auto next = std::ranges::upper_bound(layout.dates, date);
    const Index before = next == layout.dates.begin() ? *next : next[-1];
    const Index after = next == layout.dates.end() ? before : *next;
    const double share = before == after ? 0 : (days[date] - days[before]) / (days[after] - days[before]);
    for (Index mode = 0; mode < series.columns(); ++mode)
      series(date, mode) = std::lerp(series(before, mode), series(after, mode), share);
  }
}

/// Each mode is posed as a date, with the pixels that were left out as its gaps.
void interpolate_maps(const MatrixLayout::Part& part, Field<double>& maps) {
  const Domain& domain = *part.domain;
  const auto left_out = [&](Index pixel) {
    return domain.water.values()[pixel] != 0 && part.rows[pixel] == MatrixLayout::kLeftOut;
  };
  std::vector<SpillableArray<Observation>> scenes(maps.layers());
  parallel_for(maps.layers(), [&](Index mode) {
    Scene scene;
    for (std::int32_t pixel = 0; pixel < domain.tile.area(); ++pixel) {
      if (part.rows[pixel] != MatrixLayout::kLeftOut)
        scene.push_back({pixel, static_cast<float>(maps.layer(mode)[pixel])});
    }
    scenes[mode] = {domain.resources.storage(), std::move(scene)};
  });
  const Observations fitted(part.domain, std::move(scenes));
  if (fitted.count(0) == domain.water_pixels) return;
  Settings settings(idw_settings());
  settings.set("neighbours", std::to_string(std::min(settings.integer("neighbours"), fitted.count(0))));
  idw(settings)
      ->fit(fitted, Random(0))
      ->predict_slabs(fitted, Targets::gaps({0, maps.layers()}), [&](Slab modes, const Field<float>& estimates) {
        for (Index layer = 0; layer < std::ssize(modes); ++layer) {
          for (Index pixel = 0; pixel < domain.tile.area(); ++pixel) {
            if (left_out(pixel)) maps.layer(modes[layer])[pixel] = estimates.layer(layer)[pixel];
          }
        }
      });
}

}  // namespace

Eofs::Eofs(MatrixLayout of, const RowMatrix& matrix)
    : layout(std::move(of)),
      singular_values(matrix.estimate().singular_values),
      series(std::ssize(layout.columns), modes()) {
  const LowRank& estimate = matrix.estimate();
  const RowMatrix::Squares estimated = matrix.estimate_squares();
  const double total = estimated.everywhere - estimated.known + matrix.value_squares().known;
  for (const double value : singular_values) explained_variance.push_back(total > 0 ? 100 * value * value / total : 0);

  for (const MatrixLayout::Part& part : layout.parts) maps.emplace_back(part.domain->tile, modes());
  parallel_for(modes(), [&](Index mode) {
    const double sign = sign_of_largest(estimate.right, mode);
    for (Index column = 0; column < estimate.right.rows(); ++column)
      series(layout.dates[column], mode) = sign * estimate.right(column, mode);
    const double scale = singular_values[mode] > 0 ? sign / singular_values[mode] : 0;
    for (std::size_t variable = 0; variable < maps.size(); ++variable) {
      std::ranges::transform(layout.parts[variable].rows, maps[variable].layer(mode).begin(), [&](Index row) {
        return row == MatrixLayout::kLeftOut ? 0 : scale * estimate.left(row, mode);
      });
    }
  });
}

std::vector<double> Eofs::series_by_mode() const {
  std::vector<double> values(modes() * series.rows());
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = series(i % series.rows(), i / series.rows());
  return values;
}

void Eofs::extend() {
  interpolate_series(layout, series);
  interpolate_maps(layout.parts.front(), maps.front());
}

template <class T>
void Eofs::reconstruct(Index variable, Slab dates, Field<T>& values) const {
  // This many pixels of every map stay in the cache from date to date.
  constexpr Index kRun = 1024;
  const MatrixLayout::Part& part = layout.parts[variable];
  const Index pixels = part.domain->tile.area();
  values.resize(part.domain->tile, std::ssize(dates));
  parallel_for(
      ceil_div(pixels, kRun),
      [&](Index run) {
        const Index count = std::min(kRun, pixels - (run * kRun));
        std::array<double, kRun> sums;
        for (Index layer = 0; layer < std::ssize(dates); ++layer) {
          sums.fill(part.offset);
          for (Index mode = 0; mode < modes(); ++mode) {
            for_lanes(count, [sum = sums.data(), map = &maps[variable].layer(mode)[run * kRun],
                              weight = part.scale * singular_values[mode] * series(dates[layer], mode)](Index i) {
              sum[i] += weight * map[i];
            });
          }
          for_lanes(count, [sum = sums.data(), out = &values.layer(layer)[run * kRun]](Index i) {
            out[i] = static_cast<T>(sum[i]);
          });
        }
      },
      4);
}

template void Eofs::reconstruct(Index, Slab, Field<float>&) const;
template void Eofs::reconstruct(Index, Slab, Field<double>&) const;

}  // namespace halocline
