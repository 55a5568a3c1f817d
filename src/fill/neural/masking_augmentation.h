#pragma once

#include <functional>
#include <vector>

#include "core/settings.h"
#include "evaluate/masking/masking.h"

namespace halocline {

/// How a network's examples are made: in rounds, each with other clouds added.
struct MaskingAugmentation {
  Index examples = 1000;
  Index max_rounds = 32;
  double hidden_share = 0.1;
  /// The share of the network's correction that is applied.
  double shrinkage = 1;
  /// If so, every other round has all values negated. Practice returns to the same few dates, and this keeps a network
  /// from learning their errors by heart.
  bool mirrors = true;

  /// Declares these values as defaults.
  [[nodiscard]] std::vector<Setting> declared() const;
  static MaskingAugmentation from(const Settings& settings);

  /// Enough to hide about `cells` observations.
  [[nodiscard]] Index rounds(const Observations& observations, Index cells) const;
  /// Calls `use` with each round's training split, and random numbers for it. Collective.
  void run(const Observations& observations, Index rounds, Random random,
           const std::function<void(Split, Random)>& use) const;
};

}  // namespace halocline
