#include "learn/correlation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/index.h"

namespace halocline {
namespace {

/// The values of `own` where both have one.
std::vector<double> paired(std::span<const float> own, std::span<const float> other) {
  std::vector<double> values;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (std::isfinite(own[i]) && std::isfinite(other[i])) values.push_back(own[i]);
  }
  return values;
}

std::vector<double> get_ranks(std::vector<double> values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  for (double& value : values) {
    const auto equal = std::ranges::equal_range(sorted, value);
    value = static_cast<double>((equal.begin() - sorted.begin()) + (equal.end() - sorted.begin()));
  }
  return values;
}

double correlation(const std::vector<double>& x, const std::vector<double>& y) {
  const auto compute_mean = [](const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  const double x_mean = compute_mean(x);
  const double y_mean = compute_mean(y);
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - x_mean) * (x[i] - x_mean);
    xy += (x[i] - x_mean) * (y[i] - y_mean);
    yy += (y[i] - y_mean) * (y[i] - y_mean);
  }
  return xy / std::sqrt(xx * yy);
}

}  // namespace

double pearson(std::span<const float> x, std::span<const float> y) { return correlation(paired(x, y), paired(y, x)); }

double spearman(std::span<const float> x, std::span<const float> y) {
  return correlation(get_ranks(paired(x, y)), get_ranks(paired(y, x)));
}

}  // namespace halocline
