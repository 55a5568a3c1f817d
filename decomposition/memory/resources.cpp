#include "decomposition/memory/resources.h"

#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "decomposition/memory/sizing.h"

namespace halocline {
namespace {

/// Code, libraries, MPI's buffers and the allocator's slack.
constexpr Index kProgramBytes = Index{80} << 20;
/// Of the rest, one part in this many holds arrays that can spill.
constexpr Index kStorageParts = 4;

/// The cores that this rank may run on, shared with the other ranks that may run on them.
Index share_of_cores(const mpi::Communicator& world, Index ranks_on_node) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  const Index allowed = CPU_COUNT(&mine);
  // Ranks bound alike start on the same core. Nodes are taken to be bound alike.
  Index first_core = 0;
  while (first_core < CPU_SETSIZE && !CPU_ISSET(first_core, &mine)) ++first_core;
  const Index alike = std::ranges::count(world.all_gather(std::vector{first_core}), first_core);
  // Slurm may leave tasks unbound, and still expects them to keep to their share.
  const char* granted = std::getenv("SLURM_CPUS_PER_TASK");
  if (const auto cores = parse_number(granted != nullptr ? granted : ""))
    return static_cast<Index>(std::clamp(*cores, 1.0, static_cast<double>(allowed)));
  return std::max<Index>(1, allowed / std::max<Index>(1, alike * ranks_on_node / world.size()));
}

}  // namespace

Index memory_for(Index working_bytes, Index stored_bytes) {
  return kProgramBytes +
         std::max(ceil_div(working_bytes * kStorageParts, kStorageParts - 1) + 1, stored_bytes * kStorageParts);
}
Index node_memory() {
  Index bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && !line.contains(":memory:")) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/'));; group = group.parent_path()) {
      Index limit = 0;
      std::ifstream file(root / group.relative_path() / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (file >> limit) bytes = std::min(bytes, limit);
      if (!group.has_relative_path()) break;
    }
  }
  // Where Slurm has no control groups, it only says what it granted, in megabytes.
  const char* granted = std::getenv("SLURM_MEM_PER_NODE");
  const double megabytes = parse_number(granted != nullptr ? granted : "").value_or(0);
  return megabytes > 0 ? std::min(bytes, static_cast<Index>(megabytes * 0x1p20)) : bytes;
}

Resources::Resources(const mpi::Communicator& world, const Limits& limits) {
  const Index ranks_on_node = world.ranks_on_node();
  set_thread_count(limits.threads.value_or(share_of_cores(world, ranks_on_node)));
  // One heap lets every thread reuse what another has freed, so the resident size follows the budget.
  mallopt(M_ARENA_MAX, 1);
  memory_ = world.reduced(limits.memory.value_or(node_memory() * 3 / 4 / ranks_on_node), mpi::Reduction::min);
  const Index usable = std::max<Index>(0, memory_ - kProgramBytes);
  working_bytes_ = usable - (usable / kStorageParts);
  world.run_and_propagate_errors([&] {
    if (!limits.scratch.empty() && !std::filesystem::is_directory(limits.scratch)) {
      fail("the directory {} does not exist", limits.scratch.string());
    }
  });
  storage_ = std::make_shared<Storage>(
      usable / kStorageParts, limits.scratch.empty() ? std::filesystem::temp_directory_path() : limits.scratch);
}

void Resources::require(const mpi::Communicator& world, Index bytes, std::string_view task) const {
  const Index most = world.max(bytes);
  if (most <= working_bytes_) return;
  fail("{} needs {} for each rank, but has {}; raise --memory, or use more ranks", task,
       format_bytes(memory_for(most, 0)), format_bytes(memory_));
}

}  // namespace halocline
