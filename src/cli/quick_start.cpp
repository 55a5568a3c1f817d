// Open MPI's network library, UCX, patches the C library as soon as it is loaded, which takes about 0.4 s. It does so
// before `main`, and only an environment variable stops it. A run on one node has no use for it, so the program starts
// itself again with that variable, before any library is initialised.

#include <unistd.h>

#include <array>
#include <climits>
#include <string_view>

namespace {

std::string_view get_value(char** environment, std::string_view name_and_equals) {
  for (; *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    if (entry.starts_with(name_and_equals)) return entry.substr(name_and_equals.size());
  }
  return {};
}

bool may_span_nodes(char** environment) {
  const std::string_view ranks = get_value(environment, "OMPI_COMM_WORLD_SIZE=");
  if (!ranks.empty()) return ranks != get_value(environment, "OMPI_COMM_WORLD_LOCAL_SIZE=");
  return !get_value(environment, "PMIX_RANK=").empty() || !get_value(environment, "PMI_RANK=").empty();
}

void restart_without_memory_hooks(int /*count*/, char** arguments, char** environment) {
  if (get_value(environment, "UCX_MEM_EVENTS=").data() != nullptr || may_span_nodes(environment)) return;
  // Nothing may be allocated yet.
  static std::array<char, PATH_MAX> program;
  static std::array<char*, 4096> extended;
  static auto no_hooks = std::to_array("UCX_MEM_EVENTS=no");
  static auto no_blas_threads = std::to_array("OPENBLAS_NUM_THREADS=1");
  std::size_t count = 0;
  for (; environment[count] != nullptr; ++count) {
    if (count + 3 == extended.size()) return;
    extended[count] = environment[count];
  }
  // The first of two entries with one name counts, so the user's own settings stand.
  extended[count] = no_hooks.data();
  extended[count + 1] = no_blas_threads.data();
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) > 0)
    execve(program.data(), arguments, extended.data());
}

[[gnu::used, gnu::section(".preinit_array")]] constexpr auto kBeforeLibraries = restart_without_memory_hooks;

}  // namespace
