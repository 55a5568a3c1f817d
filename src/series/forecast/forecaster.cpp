#include "series/forecast/forecaster.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "core/stored_numbers.h"
#include "learn/local_regressor.h"
#include "series/margins.h"

namespace halocline::series {
namespace {

constexpr Index kRememberedErrors = 365;

std::vector<float> latest(std::span<const float> errors) {
  errors = errors.last(std::min<std::size_t>(errors.size(), kRememberedErrors));
  return {errors.begin(), errors.end()};
}

}  // namespace

Forecaster::Forecaster(std::string name, Index lead, Members members, const History& history,
                       const TrainingWindows& training_windows)
    : name_(std::move(name)),
      lead_(lead),
      members_(std::move(members)),
      typical_volatility_(training_windows.typical_volatility) {
  for (const auto [row, window] : std::views::enumerate(training_windows.windows)) {
    float change = 0;
    for (const auto& member : members_) change += member->held_out()[row] / static_cast<float>(members_.size());
    held_out_.push_back(history.change().after(window.back(0), change));
    errors_.push_back((training_windows.changes[row] - change) / spread(history, window));
  }
  errors_ = latest(errors_);
}

float Forecaster::spread(const History& history, const Window& window) const {
  const float volatility = std::lerp(history.volatility(window), typical_volatility_, 0.3F);
  const float staleness = std::pow(static_cast<float>(lead_ + window.age) / static_cast<float>(lead_), 0.35F);
  return (volatility > 0 ? volatility : 1) * staleness;
}

Forecasts Forecaster::forecast(const History& history, std::span<const Window> windows) const {
  std::vector<float> changes(windows.size());
  for (const auto& member : members_) {
    for (const auto [sum, change] : std::views::zip(changes, member->predict(history, windows)))
      sum += change / static_cast<float>(members_.size());
  }
  const Change& change = history.change();
  const std::vector<float>& target = history.panel().channels.front().values;
  std::vector<float> errors = errors_;
  Forecasts forecasts;
  for (Index row = 0; row < std::ssize(windows); ++row) {
    const Window& window = windows[row];
    if (row >= lead_ && !std::isnan(target[window.origin])) {
      const Window& earlier = windows[row - lead_];
      errors.push_back((change.between(earlier.back(0), target[window.origin]) - changes[row - lead_]) /
                       spread(history, earlier));
    }
    const std::vector<float> recent = latest(errors);
    const auto [mean, deviation] = Standardiser::of(recent);
    const Margins margins = Margins::of(recent, 1.3F * std::hypot(mean, deviation));
    const auto at = [&](float margin) {
      return change.after(window.back(0), changes[row] + (margin * spread(history, window)));
    };
    forecasts.values.push_back(at(0));
    forecasts.lower.push_back(std::min(at(0), at(margins.lower)));
    forecasts.upper.push_back(std::max(at(0), at(margins.upper)));
  }
  return forecasts;
}

Archive Forecaster::saved() const {
  Archive archive;
  archive.put_text("name", name_);
  archive.put_number("lead", static_cast<double>(lead_));
  archive.put_number("unrest", typical_volatility_);
  archive.put("errors", errors_);
  for (const auto& [number, member] : std::views::enumerate(members_))
    archive.put_part(std::format("members/{}", number), member->saved());
  return archive;
}

Forecaster::Forecaster(const Archive& archive)
    : name_(archive.text("name")),
      lead_(stored_index(archive, "lead")),
      typical_volatility_(static_cast<float>(archive.number("unrest"))),
      errors_(archive.get<float>("errors")) {
  Archive::require(lead_ > 0, "lead");
  while (archive.has(std::format("members/{}/kind", members_.size())))
    members_.push_back(std::make_shared<ChangeModel>(archive.part(std::format("members/{}", members_.size()))));
}

}  // namespace halocline::series
