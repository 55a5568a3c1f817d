#include "core/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace halocline {
namespace {

tbb::task_arena& arena() {
  static tbb::task_arena threads;
  return threads;
}

}  // namespace

void set_thread_count(Index threads) {
  arena().terminate();
  arena().initialize(static_cast<int>(threads));
}

Index thread_count() { return arena().max_concurrency(); }

Index thread_slot() { return std::max(0, tbb::this_task_arena::current_thread_index()); }

void parallel_ranges(Index count, Index grain, const std::function<void(Range)>& body) {
  if (count <= 0) return;
  if (count <= grain || thread_count() == 1) {
    body({0, count});
    return;
  }
  arena().execute([&] {
    tbb::parallel_for(tbb::blocked_range<Index>(0, count, grain),
                      [&](const tbb::blocked_range<Index>& range) { body({range.begin(), range.end()}); });
  });
}

}  // namespace halocline
