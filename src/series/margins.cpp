#include "series/margins.h"

#include <algorithm>

namespace halocline::series {

Margins Margins::of(std::vector<float> errors, float deviation) {
  const Index count = std::ssize(errors);
  // A new error falls below the k-th of n with a chance of k / (n + 1).
  const Index tail = ((count + 11) / 20) - 1;
  if (count < 19) return {-1.645F * deviation, 1.645F * deviation};
  const auto at = [&](Index rank) {
    std::ranges::nth_element(errors, errors.begin() + rank);
    return errors[rank];
  };
  return {std::min(0.0F, at(tail)), std::max(0.0F, at(count - 1 - tail))};
}

}  // namespace halocline::series
