#include "prepare/long_gaps.h"

#include <algorithm>
#include <utility>

namespace halocline {

LongGaps::LongGaps(const Observations& observations, double max_gap_days)
    : observations_(&observations),
      max_gap_days_(max_gap_days),
      days_(observations.domain().time.days),
      run_starts_(observations.dates()),
      last_dates_(observations.domain().tile.area(), -1),
      in_long_run_(last_dates_.size()) {
  const double step = observations.domain().time.typical_step();
  days_.insert(days_.begin(), days_.front() - step);
  days_.push_back(days_.back() + step);
  if (observations.causal()) return;
  std::vector<Index> next_dates(last_dates_.size(), observations.dates());
  for (Index date = observations.dates() - 1; date >= 0; --date) {
    std::vector<std::int32_t> starts;
    for (const Loaded<Observation>& scene : observations.load_sensor_scenes(date)) {
      for (const Observation& cell : scene) {
        if (is_too_long(date, std::exchange(next_dates[cell.pixel], date))) starts.push_back(cell.pixel);
      }
    }
    run_starts_[date] = {observations.domain().resources.storage(), std::move(starts)};
  }
  std::ranges::transform(next_dates, in_long_run_.begin(), [&](Index first) { return is_too_long(-1, first); });
}

bool LongGaps::is_too_long(Index previous_date, Index next_date) const {
  // Passes drift by hours, so a run is counted to the nearest day.
  const double step = days_[1] - days_[0];
  return days_[next_date + 1] - days_[previous_date + 1] - step > max_gap_days_ + 0.5;
}

std::span<const std::uint8_t> LongGaps::advance_to(Index date) {
  for (; next_date_ <= date; ++next_date_) {
    // A run starts on the date after its observation.
    if (next_date_ > 0) {
      for (const std::int32_t pixel : run_starts_[next_date_ - 1].load()) in_long_run_[pixel] = 1;
    }
    for (const Loaded<Observation>& scene : observations_->load_sensor_scenes(next_date_)) {
      for (const Observation& cell : scene) {
        in_long_run_[cell.pixel] = 0;
        last_dates_[cell.pixel] = next_date_;
      }
    }
  }
  if (observations_->causal()) {
    std::ranges::transform(last_dates_, in_long_run_.begin(),
                           [&](Index last) { return days_[date + 1] - days_[last + 1] > max_gap_days_ + 0.5; });
  }
  return in_long_run_;
}

}  // namespace halocline
