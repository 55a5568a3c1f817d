#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "learn/neural/network.h"

#define SKIP_WITHOUT_NETWORKS() \
  if (!halocline::has_networks()) GTEST_SKIP() << "this build has no libtorch"

namespace halocline::test {

/// From -size to size.
inline std::vector<float> noise(Index count, Random random, double size = 1) {
  std::vector<float> values(count);
  for (Index i = 0; i < count; ++i) values[i] = static_cast<float>(size * ((2 * random.uniform(i)) - 1));
  return values;
}

}  // namespace halocline::test
