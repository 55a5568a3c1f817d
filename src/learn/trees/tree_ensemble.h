#pragma once

#include <cstdint>
#include <vector>

#include "core/index.h"

namespace halocline {

/// Regression trees over binned features. Their prediction is the sum of their leaves, in order.
struct TreeEnsemble {
  struct Node {
    /// Negative for a leaf.
    std::int16_t column = -1;
    /// Rows in a higher bin go right.
    std::uint8_t last_left_bin = 0;
    /// If so, bin 0 goes right as well.
    bool missing_goes_right = false;
    /// The right child follows the left one. Both follow their parent.
    std::int32_t left = 0;
    float value = 0;

    [[nodiscard]] bool is_leaf() const { return column < 0; }
    [[nodiscard]] bool sends_right(std::uint8_t bin) const {
      return bin > last_left_bin || (bin == 0 && missing_goes_right);
    }
  };

  std::vector<Node> nodes;
  std::vector<std::int32_t> roots;
  /// For each column, the squared error that its splits removed in training.
  std::vector<double> gains;
};

}  // namespace halocline
