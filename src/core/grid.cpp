#include "core/grid.h"

#include <cmath>

namespace halocline {

bool Grid::periodic() const {
  if (!geographic || x.size() < 3) return false;
  const double step = (x.back() - x.front()) / static_cast<double>(x.size() - 1);
  return std::abs(x.back() + step - x.front() - 360) < step / 2;
}

std::vector<Index> nearest_indices(std::span<const double> axis, std::span<const double> positions, bool longitudes) {
  // A lone coordinate has no cell size, so it holds only itself, as a float would round it.
  const double slack = 1e-6 * (1 + std::abs(axis.front()));
  const double first_edge = axis.front() - (axis.size() > 1 ? (axis[1] - axis.front()) / 2 : slack);
  const double last_edge = axis.back() + (axis.size() > 1 ? (axis.back() - axis[axis.size() - 2]) / 2 : slack);
  std::vector<Index> indices;
  indices.reserve(positions.size());
  for (double position : positions) {
    if (longitudes) position -= 360 * std::floor((position - first_edge) / 360);
    Index index = std::ranges::lower_bound(axis, position) - axis.begin();
    if (index == std::ssize(axis) || (index > 0 && position - axis[index - 1] < axis[index] - position)) --index;
    indices.push_back(position >= first_edge && position <= last_edge ? index : -1);
  }
  return indices;
}

}  // namespace halocline
