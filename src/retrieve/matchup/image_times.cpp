#include "retrieve/matchup/image_times.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/error.h"

namespace halocline {
namespace {

constexpr double kSlack = 1e-6;

io::Period compute_period(std::span<const double> days, double stated_length) {
  if (stated_length >= 27.5) return io::Period::month;
  if (stated_length >= 4.5) return io::Period::eight_days;
  const auto all_steps = [&](double least, double most) {
    const auto unlike = [&](double a, double b) { return b - a < least || b - a > most; };
    return days.size() > 2 && std::ranges::adjacent_find(days, unlike) == days.end();
  };
  if (all_steps(27.5, 31.5)) return io::Period::month;
  // The last period of a year is shorter.
  if (all_steps(4.5, 8.5) && days.back() - days.front() > 7.2 * static_cast<double>(days.size() - 1))
    return io::Period::eight_days;
  return io::Period::day;
}

const TimeAxis& checked_time(const io::Catalogue& catalogue) {
  if (!catalogue.header().layout.dated() && catalogue.time().size() > 1)
    fail("the images of {} have no dates; give its time axis CF units", catalogue.label());
  return catalogue.time();
}

}  // namespace

ImageTimes::ImageTimes(const io::Catalogue& catalogue) : ImageTimes(checked_time(catalogue), 0, false) {
  dated_ = catalogue.header().layout.dated();
}

ImageTimes::ImageTimes(const TimeAxis& time, double period_length, bool passes) {
  std::vector<double> days;
  for (const double stamp : time.days) {
    const Index day = io::get_day(stamp);
    days.push_back(stamp + static_cast<double>(day_number(Calendar::standard, civil_date(time.calendar, day)) - day));
  }
  several_a_day_ = passes || std::ranges::adjacent_find(time.days, {}, io::get_day) != time.days.end();
  const io::Period period = compute_period(days, period_length);
  labels_ = period != io::Period::day || std::ranges::all_of(days, [](double stamp) {
              return stamp - static_cast<double>(io::get_day(stamp)) < kSlack;
            });
  for (const double stamp : days) {
    const Range span = io::period_around(Calendar::standard, period, stamp);
    images_.push_back(several_a_day_ ? Image{stamp, stamp, stamp}
                                     : Image{stamp, static_cast<double>(span.first), static_cast<double>(span.last)});
  }
}

std::pair<double, double> ImageTimes::days_served(const Sampling& sampling) const {
  const double reach = std::fmax(0.5, sampling.tolerance / 24) + (2 * kSlack);
  const auto lag = static_cast<double>(sampling.lag);
  return {std::floor(images_.front().first) + lag - reach,
          std::ceil(images_.back().last) + lag + static_cast<double>(sampling.lag_window - 1) + reach};
}

Moment ImageTimes::compute_moment(Index date) const {
  const Image& image = images_[date];
  return labels_ ? Moment{std::floor((image.first + image.last) / 2) + 0.5, true} : Moment{image.stamp, false};
}

Index ImageTimes::earliest_for(Moment moment, const Sampling& sampling) const {
  const double earliest =
      moment.days - static_cast<double>(sampling.lag + sampling.lag_window) - std::fmax(0, sampling.tolerance / 24);
  return dated_ ? std::ranges::lower_bound(images_, earliest, {}, &Image::last) - images_.begin() : 0;
}

std::vector<Index> ImageTimes::dates_for(Moment moment, const Sampling& sampling) const {
  if (!dated_) return {0};
  const double time = moment.days - static_cast<double>(sampling.lag);
  const bool told = !std::isnan(sampling.tolerance);
  const bool averaged = sampling.lag_window > 1;
  const double min_reach = (moment.whole_day && !labels_) || (!told && several_a_day_) ? 0.5 : 0;
  const double reach = told || several_a_day_ ? std::fmax(sampling.tolerance / 24, min_reach) : 0;
  const double end_of_day = std::floor(time) + 1;
  const double earliest = averaged ? end_of_day - static_cast<double>(sampling.lag_window) : time - reach;
  const double latest = averaged ? end_of_day - (2 * kSlack) : time + reach;

  const bool by_stamp = several_a_day_ || (told && !labels_ && !averaged);
  const auto too_early = [&](const Image& image) {
    return by_stamp ? image.stamp < earliest - kSlack : image.last <= earliest;
  };
  std::vector<Index> dates;
  for (auto image = std::ranges::partition_point(images_, too_early);
       image != images_.end() && (by_stamp ? image->stamp : image->first) <= latest + kSlack; ++image)
    dates.push_back(image - images_.begin());
  if (!averaged)
    std::ranges::stable_sort(dates, {}, [&](Index date) { return std::abs(compute_moment(date).days - time); });
  return dates;
}

}  // namespace halocline
