#include "evaluate/scoring/sensor_steps.h"

#include <algorithm>

#include "decomposition/grid/slabs.h"

namespace halocline {
namespace {

constexpr Index kWindowDates = 90;
/// A shorter silence at an end of the record is weather.
constexpr Index kMinSilentDates = 10;

}  // namespace

std::vector<SensorStep> sensor_steps(const Observations& observations, std::span<const ErrorSums> with_all,
                                     std::span<const ErrorSums> with_one, Random random) {
  std::vector<ErrorSums> shifts(with_all.begin(), with_all.end());
  for (Index date = 0; date < observations.dates(); ++date)
    shifts[date].sums[ErrorSums::error] -= with_one[date].sums[ErrorSums::error];
  const auto change = [](const ErrorSums& before, const ErrorSums& after) {
    return after.mean(ErrorSums::error) - before.mean(ErrorSums::error);
  };

  std::vector<SensorStep> steps;
  const auto measure = [&](Index sensor, bool starts, Index date) {
    const std::span<const ErrorSums> before = std::span(shifts).first(date).last(std::min(date, kWindowDates));
    const std::span<const ErrorSums> after =
        std::span(shifts).subspan(date, std::min(observations.dates() - date, kWindowDates));
    std::vector<double> sizes;
    std::ranges::transform(resample_dates(before, random.branch(0)), resample_dates(after, random.branch(1)),
                           std::back_inserter(sizes), change);
    const auto [low, high] = confidence_interval(std::move(sizes));
    steps.push_back({sensor, starts, date, change(compute_total(before), compute_total(after)), low, high});
  };
  for (Index sensor = 0; sensor < std::ssize(observations.sensors()); ++sensor) {
    std::vector<Index> seen = dates_in({0, observations.dates()});
    std::erase_if(seen, [&](Index date) { return observations.sensors()[sensor].count(date) == 0; });
    if (seen.empty()) continue;
    if (seen.front() >= kMinSilentDates) measure(sensor, true, seen.front());
    if (observations.dates() - seen.back() > kMinSilentDates) measure(sensor, false, seen.back() + 1);
  }
  return steps;
}

}  // namespace halocline
