#include "series/input/panel.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/field.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/stored_numbers.h"
#include "core/text.h"
#include "series/input/cadence.h"

namespace halocline::series {
namespace {

constexpr Index kMaxChannels = 5000;
constexpr double kMaxCells = 2e8;
/// A step's number must fit in a float.
constexpr double kMaxSteps = 1.6e7;

std::string entry_name(std::size_t channel, const char* part) { return std::format("channels/{}/{}", channel, part); }

std::vector<float> binned(const Series& series, const Panel& panel) {
  std::vector<float> values(panel.steps, kMissing);
  Index last = -1;
  double sum = 0;
  double count = 0;
  for (Index at = 0; at < series.size(); ++at) {
    const Index step = panel.get_step(series.times[at]);
    if (std::isnan(series.values[at]) || step < 0 || step >= panel.steps) continue;
    if (std::exchange(last, step) != step) sum = count = 0;
    sum += series.values[at];
    values[step] = static_cast<float>(sum / ++count);
  }
  return values;
}

}  // namespace

std::vector<Index> Channel::observed() const {
  std::vector<Index> steps;
  for (Index at = 0; at < std::ssize(values); ++at) {
    if (!std::isnan(values[at])) steps.push_back(at);
  }
  return steps;
}

Index Panel::get_step(Seconds time) const {
  return static_cast<Index>(std::floor(((static_cast<double>(time) - origin) / step) + 0.5));
}

Panel Panel::of(const Record& record, double step) {
  const std::span<const Series> targets = std::span(record.series).first(record.targets);
  const Seconds first =
      std::ranges::min(targets | std::views::transform([](const Series& one) { return one.times.front(); }));
  const Seconds last =
      std::ranges::max(targets | std::views::transform([](const Series& one) { return one.times.back(); }));
  const Index count = std::ssize(record.series);
  if (count > kMaxChannels)
    fail("there are {} series, and the limit is {}; pick some with --where", count, kMaxChannels);
  // A stray first reading must not shift the steps off the others.
  const Series& longest = *std::ranges::max_element(targets, {}, &Series::size);
  const auto anchor = static_cast<double>(longest.times[longest.times.size() / 2]);
  Panel panel{.channels = std::vector<Channel>(count),
              .targets = record.targets,
              .origin = anchor + (step * std::floor(((static_cast<double>(first) - anchor) / step) + 0.5)),
              .step = step};
  panel.steps = panel.get_step(last) + 1;
  if (const auto steps = static_cast<double>(panel.steps);
      steps > kMaxSteps || steps * static_cast<double>(count) > kMaxCells) {
    fail(
        "{} series from {} to {} in steps of {:g} s pass the limit of 16 million steps and 200 million values; check "
        "those "
        "dates, or use --daily or --where",
        count, get_date(floor_div(first, kDay)), get_date(floor_div(last, kDay)), step);
  }
  parallel_for(count, [&](Index at) {
    const Series& series = record.series[at];
    panel.channels[at] = {series.station, series.variable, binned(series, panel)};
  });
  return panel;
}

void Panel::save_layout(Archive& archive) const {
  archive.put_number("step", step);
  archive.put_number("targets", static_cast<double>(targets));
  for (std::size_t at = 0; at < channels.size(); ++at) {
    archive.put_text(entry_name(at, "station"), channels[at].station);
    archive.put_text(entry_name(at, "variable"), channels[at].variable);
  }
}

Panel Panel::arranged_as(const Archive& layout) const {
  Panel panel{.targets = stored_index(layout, "targets"), .steps = steps, .origin = origin, .step = step};
  std::map<std::pair<std::string, std::string>, const Channel*> given;
  for (const Channel& channel : channels) given[{channel.station, lowercase(channel.variable)}] = &channel;
  for (std::size_t at = 0; layout.has(entry_name(at, "station")); ++at) {
    Channel& channel =
        panel.channels.emplace_back(layout.text(entry_name(at, "station")), layout.text(entry_name(at, "variable")));
    if (const auto found = given.find({channel.station, lowercase(channel.variable)}); found != given.end()) {
      channel = *found->second;
      given.erase(found);
    } else {
      log_info("the model knows {}, which the tables lack; it goes without", channel.name());
      channel.values.assign(steps, kMissing);
    }
  }
  Archive::require(panel.targets > 0 && panel.targets <= std::ssize(panel.channels), "targets");
  for (const auto& [name, channel] : given) {
    if (channel->chosen)
      fail("the model was not trained on {}; train it again, or name the others with --target", channel->name());
  }
  return panel;
}

double step_for(const Record& record) {
  // A station of a few rows does not show its cadence.
  constexpr Index kTelling = 10;
  const std::span<const Series> targets = std::span(record.series).first(record.targets);
  const Index longest = std::ranges::max(targets | std::views::transform(&Series::size));
  double step = HUGE_VAL;
  for (const Series& series : targets) {
    if (series.size() > 1 && series.size() >= std::min(kTelling, longest))
      step = std::min(step, Cadence::of(series).seconds);
  }
  return std::isfinite(step) ? step : kDay;
}

}  // namespace halocline::series
