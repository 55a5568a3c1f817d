#pragma once

#include <string>

#include "core/index.h"

// What a fill needs, roughly. docs/scaling.md has the reasoning, and how the figures were measured.
namespace halocline::jobs {

/// The size of a cube.
struct CubeSize {
  Index dates = 0;
  Index grid_pixels = 0;
  Index water_pixels = 0;
  Index observations = 0;
};

/// How it is spread.
struct Spread {
  Index ranks = 1;
  Index threads = 1;
  /// The most pixels in a tile's box, and the busiest rank's work over the mean.
  Index largest_tile = 0;
  double imbalance = 1;
};

struct Cost {
  double seconds = 0;
  /// For each rank: the least that runs, and what holds everything without scratch files.
  Index min_memory = 0;
  Index ample_memory = 0;
  /// In all. Scratch is what the least memory spills.
  Index scratch_bytes = 0;
  Index output_bytes = 0;
};

Cost cost_of_fill(const std::string& method, bool compressed, const CubeSize& cube_size, const Spread& spread);

}  // namespace halocline::jobs
