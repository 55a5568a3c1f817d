#pragma once

#include <functional>

#include "core/index.h"

namespace halocline {

/// Caps the threads of this process, from now on.
void set_thread_count(Index threads);
Index thread_count();
/// The calling thread's number, below `thread_count()`. It picks that thread's scratch space.
Index thread_slot();

/// Runs `body` on pieces of [0, count), of about `grain` or more indices each.
void parallel_ranges(Index count, Index grain, const std::function<void(Range)>& body);

/// Runs `body(index)` for [0, count).
template <class Body>
void parallel_for(Index count, const Body& body, Index grain = 1) {
  parallel_ranges(count, grain, [&](Range range) {
    for (Index index = range.first; index < range.last; ++index) body(index);
  });
}

/// Runs `body(layer, y)` for each row of each layer, with enough pixels in a task to be worth its cost.
template <class Body>
void parallel_rows(Index layers, Range rows, Index row_pixels, const Body& body) {
  const Index height = rows.size();
  parallel_ranges(layers * height, 1 + (8192 / (row_pixels + 1)), [&](Range range) {
    Index layer = range.first / height;
    Index row = range.first % height;
    for (Index index = range.first; index < range.last; ++index) {
      body(layer, rows.first + row);
      if (++row == height) {
        row = 0;
        ++layer;
      }
    }
  });
}

}  // namespace halocline
