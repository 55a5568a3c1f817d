#include "evaluate/scoring/table_tasks.h"

#include <algorithm>
#include <string>

#include "core/parallel.h"
#include "core/text.h"

namespace halocline {

namespace {

void share(const mpi::Communicator& world, std::vector<float>& numbers, int owner) { world.broadcast(numbers, owner); }

void share(const mpi::Communicator& world, Archive& archive, int owner) {
  Archive::Entries entries = archive.entries();
  std::string names;
  for (const auto& [name, entry] : entries) names += name + '\n';
  world.broadcast(names, owner);
  for (const std::string& name : split(names, "\n")) {
    Archive::Entry& entry = entries[name];
    entry.bytes.push_back(static_cast<std::byte>(entry.type));
    world.broadcast(entry.bytes, owner);
    entry.type = static_cast<signed char>(entry.bytes.back());
    entry.bytes.pop_back();
  }
  archive = Archive(std::move(entries));
}

template <class Result>
std::vector<Result> spread(const mpi::Communicator& world, Index count, const std::function<Result(Index)>& task) {
  const QuietLog quiet;
  std::vector<Result> results(count);
  world.run_and_propagate_errors([&] {
    parallel_for(ceil_div(count - world.rank(), world.size()), [&](Index turn) {
      const Index mine = world.rank() + (turn * world.size());
      results[mine] = task(mine);
    });
  });
  for (Index at = 0; at < count && world.size() > 1; ++at)
    share(world, results[at], static_cast<int>(at % world.size()));
  return results;
}

}  // namespace

std::vector<std::vector<float>> distributed_map(const mpi::Communicator& world, Index count,
                                                const std::function<std::vector<float>(Index)>& task) {
  return spread(world, count, task);
}

std::vector<Archive> spread_fits(const mpi::Communicator& world, Index count,
                                 const std::function<Archive(Index)>& task) {
  return spread(world, count, task);
}

}  // namespace halocline
