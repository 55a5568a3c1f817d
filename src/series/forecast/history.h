#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/table.h"
#include "series/forecast/change.h"
#include "series/input/panel.h"

namespace halocline::series {

/// The target's last days, as known at the end of the day `origin`. This is all that a forecast sees of it.
struct Window {
  static constexpr Index kDays = 48;

  /// A step of the panel.
  Index origin = 0;
  /// The days since the last observation.
  Index age = 0;
  /// The origin is last. None is missing.
  std::array<float, kDays> values{};

  [[nodiscard]] float back(Index days) const { return values[std::max<Index>(0, kDays - 1 - days)]; }
};

/// Days of the target that an experiment hides in every window.
struct Outage {
  Index days = 0;
  /// How many later days are still there. 0 is the window's edge.
  Index offset = 0;
};

struct Imputation {
  /// Whether a gap inside the window runs toward the value after it, or only goes on from the one before.
  bool toward_next = true;
  /// The day after each window. If it is empty, that is the window's last value.
  std::function<std::vector<float>(std::span<const Window>)> next_day;
};

/// Makes a model's rows from a daily panel, whose first channel is the target. No row reads past its origin.
class History {
 public:
  /// The first columns of `summary` depend on the target and the date alone.
  static constexpr Index kOwnColumns = 14;

  /// With `left_out`, that channel counts as never observed.
  History(const Panel& panel, const Change& change, Index left_out = -1);

  [[nodiscard]] const Panel& panel() const { return *panel_; }
  [[nodiscard]] const Change& change() const { return change_; }

  [[nodiscard]] std::vector<Window> windows(std::span<const Index> origins, const Imputation& imputation,
                                            Outage outage = {}) const;

  /// Levels, changes and departures from recent means. `own` stops after `kOwnColumns`.
  [[nodiscard]] Table summary(std::span<const Window> windows, bool own) const;
  /// Those of its columns that are differences of the target's levels.
  static constexpr Range kDifferences = {1, 10};
  /// For each of the last days, oldest first: the target, its change, and the other inputs.
  [[nodiscard]] Table sequences(std::span<const Window> windows, Index steps) const;
  /// The target's mean daily change, of late.
  [[nodiscard]] float volatility(const Window& window) const;

 private:
  [[nodiscard]] float input(Index channel, Index step) const { return step < 0 ? std::nanf("") : held_[channel][step]; }

  const Panel* panel_;
  Change change_;
  std::vector<Index> observed_;
  /// The other channels, with each value held through a short gap.
  std::vector<std::vector<float>> held_;
};

}  // namespace halocline::series
