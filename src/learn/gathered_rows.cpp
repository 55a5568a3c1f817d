#include "learn/gathered_rows.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace halocline {

TrainingSet gathered(const mpi::Communicator& world, const TrainingSet& mine) {
  const std::vector<Index> keys = world.all_gather(mine.keys);
  std::vector<Index> order(keys.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](Index row) { return keys[row]; });
  const auto put_in_order = [&]<class T>(const std::vector<T>& values, T* out) {
    std::ranges::transform(order, out, [&](Index row) { return values[row]; });
  };

  TrainingSet all(mine.features.columns(), std::ssize(keys));
  all.features.set_rows(std::ssize(keys));
  all.keys.resize(keys.size());
  all.targets.resize(keys.size());
  put_in_order(keys, all.keys.data());
  put_in_order(world.all_gather(mine.targets), all.targets.data());
  for (Index column = 0; column < mine.features.columns(); ++column) {
    const std::span<const float> values = mine.features.column(column);
    put_in_order(world.all_gather(std::vector(values.begin(), values.end())), all.features.data(column));
  }
  return all;
}

}  // namespace halocline
