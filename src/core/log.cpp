#include "core/log.h"

#include <algorithm>
#include <chrono>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <optional>
#include <utility>

namespace halocline {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::string_view kEraseLine = "\r\033[K";

LogStyle& log_style() {
  static LogStyle style = LogStyle::silent;
  return style;
}

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

}  // namespace

LogStyle set_log_style(LogStyle style) { return std::exchange(log_style(), style); }

void log_line(std::string_view line) {
  if (log_style() == LogStyle::silent) return;
  std::cerr << std::format("{}{}\n", log_style() == LogStyle::terminal ? kEraseLine : "", line);
}

struct Progress::State {
  std::string label;
  std::string status;
  Index total = 0;
  Index done = 0;
  Clock::time_point start = Clock::now();
  Clock::time_point last_shown = start;
  std::optional<indicators::ProgressBar> bar;
};

Progress::Progress(std::string label, Index total) : state_(std::make_unique<State>()) {
  state_->label = std::move(label);
  state_->total = total;
  if (log_style() != LogStyle::terminal) return;
  namespace option = indicators::option;
  state_->bar.emplace(option::BarWidth{30}, option::PrefixText{std::format("{:<12}", state_->label)},
                      option::ShowPercentage{true}, option::ShowElapsedTime{true}, option::ShowRemainingTime{true},
                      option::Stream{std::cerr});
}

Progress::~Progress() {
  if (state_->bar) std::cerr << kEraseLine;
}

void Progress::show(const std::string& status) {
  state_->status = "; " + status;
  if (state_->bar) state_->bar->set_option(indicators::option::PostfixText{status});
}

void Progress::advance(Index steps) {
  State& state = *state_;
  state.done += steps;
  if (state.done >= state.total) {
    log_info("{}: done in {:.2f} s{}", state.label, seconds_since(state.start), state.status);
    return;
  }
  if (seconds_since(state.last_shown) < (state.bar ? 0.1 : 10)) return;
  state.last_shown = Clock::now();
  const Index percent = 100 * state.done / state.total;
  if (state.bar) {
    state.bar->set_progress(static_cast<std::size_t>(percent));
  } else {
    log_info("{}: {}% after {:.0f} s{}", state.label, percent, seconds_since(state.start), state.status);
  }
}

}  // namespace halocline
