#include "io/ingest/lognormal_bias_correction.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

namespace halocline::io {
namespace {

/// Intervals in long blackouts err wide, and the lift grows very fast with the width. This allows a factor of 1.65.
constexpr double kMaxDeviation = 1;

/// By Newton's method, which on this concave curve closes in from below.
double normal_half_width(double level) {
  double x = 0;
  for (int step = 0; step < 30; ++step) x += (level - std::erf(x)) * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
  return std::numbers::sqrt2 * x;
}

}  // namespace

std::optional<LognormalBiasCorrection> LognormalBiasCorrection::of(const RasterFile& file,
                                                                   const std::string& variable) {
  const std::string transform = file.globals().text("halocline_transform");
  const double level = file.globals().number("halocline_interval_level").value_or(0);
  const Variable* upper = file.variables().find(variable + "_upper");
  const bool bounded = level > 0 && level < 1;
  if (!transform.starts_with("log") || !bounded || upper == nullptr ||
      upper->dimensions != file.variables().find(variable)->dimensions)
    return std::nullopt;
  return LognormalBiasCorrection(file.data(upper->path, {}, false), transform == "log1p" ? 1 : 0,
                                 normal_half_width(level));
}

void LognormalBiasCorrection::apply(const RawBlock& upper, Index record, Index y, std::span<double> values) const {
  std::vector<double> ends(values.size());
  upper.row(record, y, std::span(ends));
  upper_->header().packing.decode(ends);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double median = values[i] + shift_;
    const bool estimated = ends[i] > values[i] && median > 0;
    if (!estimated) continue;
    const double deviation = std::min(kMaxDeviation, std::log((ends[i] + shift_) / median) / deviations_);
    values[i] = (median * std::exp(deviation * deviation / 2)) - shift_;
  }
}

}  // namespace halocline::io
