#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/archive.h"
#include "series/input/record.h"

namespace halocline::series {

/// A series on the steps of a panel.
struct Channel {
  std::string station;
  std::string variable;
  /// The mean of the readings in each step. NaN where there is none.
  std::vector<float> values;
  /// The steps that need an estimate, ascending.
  std::vector<Index> requested;
  /// Whether the user asked for its gaps to be filled.
  bool chosen = false;

  [[nodiscard]] std::string name() const { return station.empty() ? variable : station + " " + variable; }
  [[nodiscard]] std::vector<Index> observed() const;
};

/// All series on one even axis of time.
struct Panel {
  /// `step` is in seconds. Fails if the panel would be too large.
  static Panel of(const Record& record, double step);

  [[nodiscard]] Index get_step(Seconds time) const;
  [[nodiscard]] double days_at(Index at) const { return (origin + (static_cast<double>(at) * step)) / kDay; }

  /// The names of the channels, and the step.
  void save_layout(Archive& archive) const;
  /// With the channels of a saved layout, in their order. Those that it lacks are empty, and the log names them.
  [[nodiscard]] Panel arranged_as(const Archive& layout) const;

  /// The first `targets` hold the main variable.
  std::vector<Channel> channels;
  Index targets = 0;
  Index steps = 0;
  /// In seconds.
  double origin = 0;
  double step = kDay;
};

/// The finest cadence of the main variable.
double step_for(const Record& record);

}  // namespace halocline::series
