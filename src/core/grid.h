#pragma once

#include <span>
#include <vector>

#include "core/box.h"

namespace halocline {

/// The pixel centres of an image. Both axes ascend.
struct Grid {
  std::vector<double> y;
  std::vector<double> x;
  /// True for latitude and longitude in degrees; otherwise the axes are lengths or plain indices.
  bool geographic = false;

  [[nodiscard]] Box box() const { return {0, std::ssize(y), 0, std::ssize(x)}; }

  /// True when the last column borders on the first.
  [[nodiscard]] bool periodic() const;
};

/// For each position, the index of the cell of an ascending axis that holds it, or -1 beyond the axis's ends.
/// Longitudes are compared modulo 360.
std::vector<Index> nearest_indices(std::span<const double> axis, std::span<const double> positions, bool longitudes);

}  // namespace halocline
