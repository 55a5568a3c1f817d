#include "series/forecast/history.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

#include "core/field.h"
#include "series/gapfill/track.h"

namespace halocline::series {
namespace {

constexpr Index kHeldDays = 7;
/// A network imputes only this many days before the origin. Earlier ones hardly matter.
constexpr Index kImputedDays = 14;
constexpr Index kInputColumns = 3;

Table table_for(std::span<const Window> windows, Index columns) {
  Table table(columns, std::ssize(windows));
  table.set_rows(std::ssize(windows));
  return table;
}

/// The window as it was before the day at this place.
Window ending_before(const Window& window, Index place) {
  Window earlier{.origin = window.origin - (Window::kDays - place)};
  for (Index days = 0; days < Window::kDays; ++days)
    earlier.values[Window::kDays - 1 - days] = window.values[std::max<Index>(0, place - 1 - days)];
  return earlier;
}

void impute(const Imputation& imputation, std::span<Window> windows) {
  const auto is_known = [](float value) { return !std::isnan(value); };
  for (Index place = 1; place < Window::kDays; ++place) {
    std::vector<Window*> lacking;
    std::vector<Window> earlier;
    const bool asks = imputation.next_day && place >= Window::kDays - kImputedDays;
    for (Window& window : windows) {
      if (is_known(window.values[place])) continue;
      lacking.push_back(&window);
      if (asks) earlier.push_back(ending_before(window, place));
    }
    const std::vector<float> guesses = earlier.empty() ? std::vector<float>() : imputation.next_day(earlier);
    for (const auto [at, window] : std::views::enumerate(lacking)) {
      const std::span<float> rest = std::span(window->values).subspan(place);
      const float guess = asks ? guesses[at] : window->values[place - 1];
      const auto next = imputation.toward_next ? std::ranges::find_if(rest, is_known) : rest.end();
      rest.front() =
          next == rest.end() ? guess : guess + ((*next - guess) / static_cast<float>(next - rest.begin() + 1));
    }
  }
}

}  // namespace

History::History(const Panel& panel, const Change& change, Index left_out) : panel_(&panel), change_(change) {
  if (left_out != 0) observed_ = panel.channels.front().observed();
  for (Index channel = 1; channel < std::ssize(panel.channels); ++channel) {
    std::vector<float>& held = held_.emplace_back(panel.steps, kMissing);
    for (const Index step : channel == left_out ? std::vector<Index>() : panel.channels[channel].observed())
      std::fill_n(&held[step], std::min(kHeldDays + 1, panel.steps - step), panel.channels[channel].values[step]);
  }
}

std::vector<Window> History::windows(std::span<const Index> origins, const Imputation& imputation,
                                     Outage outage) const {
  const std::vector<float>& target = panel_->channels.front().values;
  std::vector<Window> windows;
  for (const Index origin : origins) {
    Window window{.origin = origin, .age = Window::kDays};
    window.values.fill(kMissing);
    float earliest = change_.usual();
    for (auto step = std::ranges::upper_bound(observed_, origin); step != observed_.begin();) {
      const Index back = origin - *--step;
      if (back >= outage.offset && back < outage.offset + outage.days) continue;
      earliest = target[*step];
      if (window.age == Window::kDays) window.age = std::min(back, 10 * Window::kDays);
      if (back >= Window::kDays - 1) break;
      window.values[Window::kDays - 1 - back] = earliest;
    }
    window.values.front() = earliest;
    windows.push_back(window);
  }
  impute(imputation, windows);
  return windows;
}

float History::volatility(const Window& window) const {
  constexpr Index kDays = 10;
  float sum = 0;
  for (Index days = 0; days < kDays; ++days)
    sum += static_cast<float>(kDays - days) *
           std::abs(change_.between(window.back(window.age + days + 1), window.back(window.age + days)));
  return 2 * sum / (kDays * (kDays + 1));
}

Table History::summary(std::span<const Window> windows, bool own) const {
  Table table = table_for(windows, kOwnColumns + (own ? 0 : kInputColumns * std::ssize(held_)));
  for (Index row = 0; row < table.rows(); ++row) {
    const Window& window = windows[row];
    Index column = 0;
    const auto add = [&](double value) { table.data(column++)[row] = static_cast<float>(value); };
    std::array<float, 30> levels{};
    for (Index days = 0; days < std::ssize(levels); ++days) levels[days] = change_.level(window.back(days));
    add(levels[0]);
    for (const Index days : {0, 1, 2}) add(levels[days] - levels[days + 1]);
    for (const Index days : {7, 14, 30})
      add(levels[0] - (std::accumulate(levels.begin(), levels.begin() + days, 0.0) / static_cast<double>(days)));
    std::array<float, 7> week{};
    std::ranges::partial_sort_copy(levels | std::views::take(week.size()), week);
    for (const float level : {week.front(), week[3], week.back()}) add(levels[0] - level);
    add(volatility(window));
    add(std::log1p(window.age));
    const double year = 2 * std::numbers::pi * panel_->days_at(window.origin) / 365.2425;
    add(std::sin(year));
    add(std::cos(year));
    for (Index channel = 0; column < table.columns(); ++channel) {
      const float last = input(channel, window.origin);
      double departures = 0;
      for (Index days = 1; days <= 6; ++days) departures += last - input(channel, window.origin - days);
      add(last);
      add(last - input(channel, window.origin - 1));
      add(departures / 6);
    }
  }
  return table;
}

Table History::sequences(std::span<const Window> windows, Index steps) const {
  Table table = table_for(windows, steps * (2 + std::ssize(held_)));
  for (const auto [row, window] : std::views::enumerate(windows)) {
    Index column = 0;
    for (Index days = steps - 1; days >= 0; --days) {
      table.data(column++)[row] = change_.level(window.back(days));
      table.data(column++)[row] = change_.between(window.back(days + 1), window.back(days));
      for (Index channel = 0; channel < std::ssize(held_); ++channel)
        table.data(column++)[row] = input(channel, window.origin - days);
    }
  }
  return table;
}

}  // namespace halocline::series
