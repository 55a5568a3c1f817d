#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/random.h"
#include "core/settings.h"

namespace halocline {

struct SwarmOptions {
  Index population = 30;
  Index iterations = 100;

  [[nodiscard]] std::vector<Setting> declared() const;
  static SwarmOptions from(const Settings& settings);
};

/// Turbulent flow of water-based optimisation: objects circle toward three whirlpools, which draw each other. Returns
/// the point of least cost that it finds, with every coordinate from `lowest` to `highest`. Costs are not negative.
std::vector<double> minimise_by_tfwo(const std::function<double(std::span<const double>)>& cost, Index dimensions,
                                     double lowest, double highest, const SwarmOptions& options, Random random);

}  // namespace halocline
