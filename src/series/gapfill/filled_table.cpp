#include "series/gapfill/filled_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/table/csv_writer.h"
#include "series/input/cadence.h"

namespace halocline::series {
namespace {

/// The fewest digits that give the same number again.
template <class Number>
std::string_view spelled(Number number, std::array<char, 32>& letters) {
  return {letters.data(), std::to_chars(letters.begin(), letters.end(), number).ptr};
}

void choose(std::span<const std::string> chosen, Panel& panel) {
  const std::span<Channel> stations = std::span(panel.channels).first(panel.targets);
  for (Channel& channel : stations) channel.chosen = chosen.empty();
  for (const std::string& name : chosen) {
    auto found = std::ranges::find(stations, name, &Channel::station);
    if (found == stations.end())
      found = std::ranges::find(stations, lowercase(name), [](const Channel& one) { return lowercase(one.station); });
    if (found == stations.end()) {
      std::vector<std::string> names(stations.size());
      std::ranges::transform(stations, names.begin(), &Channel::station);
      fail("--target: no station '{}' has '{}'; {}", name, stations.front().variable, suggestion(name, names));
    }
    found->chosen = true;
  }
}

}  // namespace

FilledTable::FilledTable(Record record, std::span<const std::string> chosen, bool whole_span, double step)
    : record_(std::move(record)), panel_(Panel::of(record_, step)) {
  choose(chosen, panel_);
  record_.series.resize(record_.targets);
  const Seconds first =
      std::ranges::min(record_.series | std::views::transform([](const Series& one) { return one.times.front(); }));
  const Seconds last =
      std::ranges::max(record_.series | std::views::transform([](const Series& one) { return one.times.back(); }));
  parallel_for(record_.targets, [&](Index station) {
    Series& series = record_.series[station];
    // A station that is a little short of the others has a gap there. One that is far short did not exist.
    const Seconds near = whole_span ? last - first : (series.times.back() - series.times.front()) / 4;
    Cadence cadence = Cadence::of(series);
    // Three rows, a week apart, among daily stations.
    if (series.size() < 10 && (series.dated || cadence.seconds < step)) cadence = {step, step == kDay};
    series = with_absent_rows(series, cadence, series.times.front() - first <= near ? first : series.times.front(),
                              last - series.times.back() <= near ? last : series.times.back());
    Channel& channel = panel_.channels[station];
    for (Index row = 0; row < series.size(); ++row) {
      if (!std::isnan(series.values[row])) continue;
      const Index at = std::clamp<Index>(panel_.get_step(series.times[row]), 0, panel_.steps - 1);
      if (channel.requested.empty() || channel.requested.back() != at) channel.requested.push_back(at);
    }
  });
}

Index FilledTable::missing() const {
  Index count = 0;
  for (const auto& [series, channel] : std::views::zip(record_.series, panel_.channels))
    count += channel.chosen ? std::ranges::count_if(series.values, [](double value) { return std::isnan(value); }) : 0;
  return count;
}

// `CsvWriter` spells the text. It would be slow for millions of numbers.
std::string FilledTable::get_rows(Index station, std::span<const Estimate> estimates) const {
  const Series& series = record_.series[station];
  const std::vector<Index>& requested = panel_.channels[station].requested;
  std::string name = io::CsvWriter({series.station}).text();
  name.back() = ',';
  std::string text;
  text.reserve(series.times.size() * (name.size() + 56));
  std::array<char, 32> letters{};
  std::size_t next = 0;
  for (Index row = 0; row < series.size(); ++row) {
    text += name;
    append_time(series.times[row], series.dated, text);
    text += series.dated || record_.zone_unknown ? "," : "Z,";
    if (!std::isnan(series.values[row])) {
      const std::string_view value = spelled(series.values[row], letters);
      text.append(value).append(",").append(value).append(",").append(value).append(",observed\n");
      continue;
    }
    while (next + 1 < requested.size() && requested[next] < panel_.get_step(series.times[row])) ++next;
    const Estimate& estimate = estimates[next];
    for (const float number : {estimate.value, estimate.lower, estimate.upper})
      text.append(spelled(number, letters)).append(",");
    text += estimate.extrapolated ? "extrapolated\n" : "filled\n";
  }
  return text;
}

std::string FilledTable::csv(const Panel& estimated, const Estimates& estimates) const {
  const std::string& variable = record_.series.front().variable;
  std::vector<std::string> parts(record_.targets + 1);
  parts.front() =
      io::CsvWriter({"station", "time", variable, variable + "_lower", variable + "_upper", variable + "_flag"}).text();
  parallel_for(record_.targets, [&](Index station) {
    const Channel& channel = panel_.channels[station];
    if (!channel.chosen) return;
    const auto place =
        std::ranges::find(estimated.channels, channel.station, &Channel::station) - estimated.channels.begin();
    parts[station + 1] = get_rows(station, estimates[place]);
  });
  std::string text;
  text.reserve(std::ranges::fold_left(parts | std::views::transform(&std::string::size), std::size_t{0}, std::plus()));
  for (std::string& part : parts) text += std::exchange(part, {});
  return text;
}

}  // namespace halocline::series
