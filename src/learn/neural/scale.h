#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/archive.h"
#include "mpi/communicator.h"

namespace halocline {

/// Brings a quantity to the standard units that a network works in.
struct Scale {
  float centre = 0;
  float spread = 1;

  /// Missing values become 0, and outliers are drawn in.
  void standardise_inputs(std::span<float> values) const;
  /// Missing values stay so.
  void standardise_targets(std::span<float> values) const;
  [[nodiscard]] float restored(float standard) const { return centre + (spread * standard); }
};

using ValueVisitor = std::function<void(Index quantity, std::span<const float> values)>;

/// The mean and deviation of each quantity's finite values. `show` passes this rank's to a visitor, and is called
/// twice. Collective.
std::vector<Scale> measure_scales(const mpi::Communicator& world, Index quantities,
                                  const std::function<void(const ValueVisitor&)>& show);

void save_scales(std::span<const Scale> scales, Archive& archive);
std::vector<Scale> load_scales(const Archive& archive);

}  // namespace halocline
