#include "series/cycles.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/parallel.h"
#include "learn/linear/least_squares.h"

namespace halocline::series {
namespace {

constexpr double kYear = 365.2425;

}  // namespace

Cycles::Cycles(const Panel& panel) : step_days_(panel.step / kDay), phases_(panel.steps) {
  const auto set = [&](Index step) {
    const double year = 2 * std::numbers::pi * std::fmod(panel.days_at(step) / kYear, 1);
    const double day = step_days_ < 1 ? 2 * std::numbers::pi * std::fmod(panel.days_at(step), 1) : 0;
    phases_[step] = {static_cast<float>(std::sin(year)), static_cast<float>(std::cos(year)),
                     static_cast<float>(std::sin(day)), static_cast<float>(std::cos(day))};
  };
  parallel_for(panel.steps, set, 4096);
}

std::array<float, Cycles::kTerms> Cycles::terms(Index step) const {
  const auto [a, b, c, d] = phases_[step];
  return {1, a, b, 2 * a * b, (b * b) - (a * a), c, d, 2 * c * d, (d * d) - (c * c)};
}

std::vector<float> Cycles::fit(const Track& track, std::span<const Index> steps) const {
  constexpr Index kMaxRows = 1000;
  if (steps.empty()) return std::vector<float>(kTerms);
  std::array<Index, 12> months{};
  for (const Index step : steps)
    ++months[static_cast<std::size_t>(static_cast<double>(step) * step_days_ * 12 / kYear) % 12];
  const double days = static_cast<double>(steps.back() - steps.front()) * step_days_;
  const bool yearly = days > 1.4 * kYear && std::ranges::count(months, 0) <= 2;
  const bool daily = days > 4 && step_days_ < 0.2;
  const Index rows = std::min(kMaxRows, std::ssize(steps));
  const std::vector<double> weights = least_squares(rows, kTerms, [&](Index row, std::span<double> out) {
    // Even strides could fall on one time of day.
    const double place = rows < kMaxRows ? static_cast<double>(row)
                                         : std::fmod(static_cast<double>(row) * std::numbers::phi, 1) *
                                               static_cast<double>(steps.size());
    const Index step = steps[static_cast<std::size_t>(place)];
    std::ranges::copy(terms(step), out.begin());
    if (!yearly) std::ranges::fill(out.subspan(1, 4), 0);
    if (!daily) std::ranges::fill(out.subspan(5), 0);
    return track.value(step);
  });
  return {weights.begin(), weights.end()};
}

Track Cycles::make_track(std::span<const float> weights) const {
  std::vector<float> values(phases_.size());
  for (Index step = 0; step < std::ssize(values); ++step)
    values[step] = std::inner_product(weights.begin(), weights.end(), terms(step).begin(), 0.0F);
  return Track(values);
}

}  // namespace halocline::series
