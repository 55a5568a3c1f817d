#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/archive.h"
#include "mpi/communicator.h"
#include "series/cycles.h"

namespace halocline::series {

struct Estimate {
  float value = 0;
  float lower = 0;
  float upper = 0;
  /// Further from the station's observations than any value on which the error was measured.
  bool extrapolated = false;
};

/// For each station, one for each wanted step. Empty for a station that is not chosen.
using Estimates = std::vector<std::vector<Estimate>>;

/// A fitted way to fill gaps. It is the same on every rank.
class StationModel {
 public:
  StationModel() = default;
  StationModel(const StationModel&) = delete;
  StationModel& operator=(const StationModel&) = delete;
  virtual ~StationModel() = default;

  /// The panel has the channels that the model was fitted to, and any period. A station that is observed neither there
  /// nor in training takes the mean of the others. Collective.
  [[nodiscard]] Estimates fill(const mpi::Communicator& world, const Panel& panel) const;

  virtual void save(Archive& archive) const = 0;
  /// What it uses to fill a station, in words.
  [[nodiscard]] virtual std::string get_inputs(const Panel& panel, Index station) const = 0;

 private:
  /// Empty if it knows nothing about the station.
  [[nodiscard]] virtual std::vector<Estimate> estimate(const Panel& panel, std::span<const Track> tracks,
                                                       const Cycles& cycles, Index station) const = 0;
};

/// Keeps an estimate near the range of a station's values, and at or above zero if all of those are.
Estimate bounded(Estimate estimate, float lowest, float highest);

}  // namespace halocline::series
