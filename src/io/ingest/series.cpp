#include "io/ingest/series.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/error.h"

namespace halocline::io {
namespace {

constexpr double kSecond = 1.0 / 86400;

std::string get_name(const HeaderScan& header_scan, Index file) { return header_scan.files[file].file.string(); }

/// The days that each record stands for, or 0 if no file says.
double common_period(const HeaderScan& header_scan) {
  std::vector<FileMetadata> known = header_scan.metadata;
  std::erase_if(known, [](const FileMetadata& metadata) { return metadata.period_length < 0.75; });
  if (known.empty()) return 0;
  const auto [shortest, longest] = std::ranges::minmax(known, {}, &FileMetadata::period_length);
  // The last 8-day period of a year has 5 days.
  if (longest.period_length > 2 * shortest.period_length) {
    fail(
        "the inputs mix periods: an image of {} covers {:.0f} days, and one of {} covers {:.0f}; give files of one "
        "period",
        get_name(header_scan, longest.file), longest.period_length, get_name(header_scan, shortest.file),
        shortest.period_length);
  }
  return longest.period_length;
}

void refuse_twins(const HeaderScan& header_scan, Calendar calendar, bool whole_days) {
  const auto twin = std::ranges::adjacent_find(header_scan.records, [&](const Record& a, const Record& b) {
    return b.time - a.time < kSecond / 2 || (whole_days && a.file != b.file && get_day(a.time) == get_day(b.time));
  });
  if (twin == header_scan.records.end()) return;
  const std::string when = format_time(calendar, twin->time);
  if (twin[0].file == twin[1].file) {
    fail("cannot use the time axis of {}: it holds {} twice; --composite day averages them",
         get_name(header_scan, twin->file), when);
  }
  fail("{} and {} both hold {}; leave one out, or average them with --composite day",
       get_name(header_scan, twin[0].file), get_name(header_scan, twin[1].file), when);
}

std::vector<double> period_starts(Calendar calendar, Period period, double first, double last) {
  std::vector<double> starts;
  for (Range days = period_around(calendar, period, first); days.first <= get_day(last);
       days = period_around(calendar, period, static_cast<double>(days.last))) {
    starts.push_back(static_cast<double>(days.first));
    if (std::ssize(starts) > kMaxAxisLength)
      fail("the inputs span more than {} dates; check their times", kMaxAxisLength);
  }
  return starts;
}

}  // namespace

Series Series::of(const HeaderScan& header_scan, const CubeRequest& request, bool binned_swaths) {
  const CubeLayout& layout = header_scan.reference->header().layout;
  const Calendar calendar = header_scan.reference->time().calendar;
  const std::vector<Record>& records = header_scan.records;
  const double period_length = common_period(header_scan);
  Series series{.time = {{}, calendar}, .axis = layout.axis(Role::time)};
  if (layout.dated()) series.composite = request.composite;
  if (!series.composite) refuse_twins(header_scan, calendar, std::round(period_length) == 1);
  if (!series.composite && binned_swaths && layout.dated() && !request.keep_passes) series.composite = Period::day;

  std::vector<double>& days = series.time.days;
  const std::vector<double> stored = std::exchange(series.axis.values, {});
  if (!series.composite && header_scan.files.size() == 1) {
    series.axis.descending = stored.size() > 1 && std::ranges::is_sorted(stored, std::greater());
    for (const Record& record : records) {
      series.dates.push_back(std::ssize(days));
      days.push_back(record.time);
      series.axis.values.push_back(stored[record.record]);
    }
    return series;
  }

  if (series.composite) {
    days = period_starts(calendar, *series.composite, records.front().time, records.back().time);
  } else {
    days = with_missing_periods(calendar, header_scan.times, period_length);
    std::erase_if(days, [&](double time) { return !request.dates.contains(calendar, time); });
  }
  for (const Record& record : records)
    series.dates.push_back(std::ranges::upper_bound(days, record.time + (kSecond / 4)) - days.begin() - 1);
  const TimeUnits units = TimeUnits::parse(calendar, series.axis.attributes.text("units"));
  series.axis.type = NumberType::float64;
  for (const double time : days) {
    // Whole numbers stay whole on the way through days.
    const double value = units.from_days(time);
    const bool whole = std::abs(value - std::round(value)) < units.units_per_day * kSecond / 1000;
    series.axis.values.push_back(whole ? std::round(value) : value);
  }
  return series;
}

}  // namespace halocline::io
