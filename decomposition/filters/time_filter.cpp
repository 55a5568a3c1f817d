#include "decomposition/filters/time_filter.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace halocline {

TimeFilter::TimeFilter(std::span<const double> times, double alpha, Index steps)
    : steps_(alpha > 0 && times.size() > 1 ? steps : 0), forward_(times.size()), transposed_(times.size()) {
  if (!active()) return;
  const Index last = std::ssize(times) - 1;
  const auto width = [&](Index date) {
    const Index before = std::max<Index>(date - 1, 0);
    const Index after = std::min(date + 1, last);
    return (times[after] - times[before]) / static_cast<double>(after - before);
  };
  for (Index date = 0; date < last; ++date) {
    const double conductance = alpha / (times[date + 1] - times[date]);
    forward_[date].after = transposed_[date + 1].before = conductance / width(date);
    forward_[date + 1].before = transposed_[date].after = conductance / width(date + 1);
  }
  for (Index date = 0; date <= last; ++date) {
    forward_[date].own = transposed_[date].own = 1 - forward_[date].before - forward_[date].after;
  }
}

double TimeFilter::largest_stable_alpha(std::span<const double> times) {
  double step = std::numeric_limits<double>::infinity();
  for (std::size_t date = 1; date < times.size(); ++date) step = std::min(step, times[date] - times[date - 1]);
  return step * step / 2;
}

Matrix TimeFilter::apply(Matrix series) const { return diffuse(std::move(series), forward_); }

Matrix TimeFilter::apply_transposed(Matrix series) const { return diffuse(std::move(series), transposed_); }

Matrix TimeFilter::diffuse(Matrix series, std::span<const Stencil> stencils) const {
  for (Index panel = 0; panel < series.columns(); panel += kPanel) {
    for (Index step = 0; step < steps_; ++step) {
      std::array<double, kPanel> previous{};
      double* row = series.view().at(0, panel);
      // The last date reads the spare row.
      for (const auto [before, own, after] : stencils) {
        for (Index i = 0; i < kPanel; ++i) {
          row[i] = (before * std::exchange(previous[i], row[i])) + (own * row[i]) + (after * row[i + kPanel]);
        }
        row += kPanel;
      }
    }
  }
  return series;
}

}  // namespace halocline
