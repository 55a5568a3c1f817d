#include "prepare/joint_dates.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace halocline {
namespace {

/// Of those that `accept` takes among the two around `day`. -1 if none.
template <class Accept>
Index nearest_date(const TimeAxis& time, double day, const Accept& accept) {
  const Index after = std::ranges::lower_bound(time.days, day) - time.days.begin();
  Index nearest = -1;
  for (Index date = std::max<Index>(0, after - 1); date < std::min(after + 1, time.size()); ++date) {
    if (accept(time.days[date]) &&
        (nearest < 0 || std::abs(time.days[date] - day) < std::abs(time.days[nearest] - day)))
      nearest = date;
  }
  return nearest;
}

/// The shortest step says what a product's period is, however many dates it skips.
double compute_period(const TimeAxis& time) {
  double period = time.typical_step();
  // The last 8-day period of a year is short.
  for (Index date = 1; date < time.size(); ++date) {
    if (time.days[date] - time.days[date - 1] < 4) period = 1;
  }
  return period;
}

Index same_date(const TimeAxis& time, double period, double day) {
  return nearest_date(time, day, [&](double other) {
    return period == 1 ? std::floor(other + 1e-6) == std::floor(day + 1e-6) : std::abs(other - day) <= period / 2;
  });
}

void require_same_calendar(const TimeAxis& time, const io::Cube& other) {
  const auto today = [](Calendar calendar) { return day_number(calendar, {2400, 1, 1}); };
  if (today(time.calendar) != today(other.domain->time.calendar)) {
    fail("{} has the calendar {}, and the first input has {}", other.header.file,
         calendar_name(other.domain->time.calendar), calendar_name(time.calendar));
  }
}

}  // namespace

void add_dates(TimeAxis& time, const io::Cube& sensor) {
  require_same_calendar(time, sensor);
  const TimeAxis& own = sensor.domain->time;
  const double period = compute_period(time);
  if (std::min(time.size(), own.size()) > 2 && std::abs(std::log(compute_period(own) / period)) > 0.3) {
    fail("{} has an image every {:g} days, and the first input every {:g}; bring both to one period with --composite",
         sensor.header.file, compute_period(own), period);
  }
  const double hour = time.days.front() - std::floor(time.days.front());
  const bool one_hour = period == 1 && std::ranges::all_of(time.days, [&](double day) {
                          return std::abs(std::remainder(day - hour, 1)) < 1e-6;
                        });
  for (const double day : own.days) {
    if (same_date(time, period, day) >= 0) continue;
    time.days.insert(std::ranges::lower_bound(time.days, day), one_hour ? std::floor(day + 1e-6) + hour : day);
  }
}

DateSources same_dates(const TimeAxis& time, const TimeAxis& sensor) {
  DateSources sources(time.size());
  for (Index date = 0; date < sensor.size(); ++date) {
    const double day = sensor.days[date];
    const Index same = same_date(time, 1, day);
    sources[same >= 0 ? same : nearest_date(time, day, [](double) { return true; })].push_back(date);
  }
  return sources;
}

DateSources nearest_dates(const TimeAxis& time, const io::Cube& covariate) {
  const TimeAxis& own = covariate.domain->time;
  if (own.size() == 1) return DateSources(time.size(), {0});
  require_same_calendar(time, covariate);
  const double period = compute_period(own);
  DateSources sources(time.size());
  for (Index date = 0; date < time.size(); ++date) {
    // A period may be stamped at its start, so its last days lie a whole step away.
    const double day = time.days[date];
    const Index source = period == 1
                             ? same_date(own, 1, day)
                             : nearest_date(own, day, [&](double other) { return std::abs(other - day) <= period; });
    if (source >= 0) sources[date].push_back(source);
  }
  return sources;
}

}  // namespace halocline
