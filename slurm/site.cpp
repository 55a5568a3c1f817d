#include "slurm/site.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>
#include <thread>

#include "core/error.h"
#include "core/settings.h"
#include "core/text.h"
#include "decomposition/memory/sizing.h"
#include "io/config/settings_file.h"

namespace halocline::slurm {
namespace {

/// These go on `#SBATCH` lines, where no quoting keeps them whole.
std::string plain_name(const std::string& key, const std::string& text) {
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || std::string_view("_-.,:@+/&|").contains(letter);
  };
  if (!std::ranges::all_of(text, plain))
    fail("{} is '{}', but may hold only letters, digits and _-.,:@+/&|", key, text);
  return text;
}

Index whole_number(const std::string& key, const std::string& text, Index highest) {
  Settings checked({Setting::integer(key, 1, 1, highest, "")});
  checked.set(key, text);
  return checked.integer(key);
}

}  // namespace

Site Site::read(const std::filesystem::path& path) {
  Site site{.cores_per_node = std::thread::hardware_concurrency(),
            .memory_per_node = node_memory(),
            .max_nodes = path.empty() ? 1 : 16};
  if (path.empty()) return site;
  const std::map<std::string, std::string*> names = {{"partition", &site.partition},
                                                     {"account", &site.account},
                                                     {"qos", &site.qos},
                                                     {"constraint", &site.constraint},
                                                     {"mpi", &site.mpi}};
  const std::map<std::string, Index*> numbers = {{"cores_per_node", &site.cores_per_node},
                                                 {"max_nodes", &site.max_nodes},
                                                 {"max_minutes", &site.max_minutes},
                                                 {"warning_seconds", &site.warning_seconds}};
  io::read_keys(path, [&](const std::string& key, const std::vector<std::string>& values) {
    if (key == "modules") {
      site.modules = values;
    } else if (key == "memory_per_node") {
      site.memory_per_node = parse_bytes(joined(values));
    } else if (names.contains(key)) {
      *names.at(key) = plain_name(key, joined(values, ","));
    } else if (numbers.contains(key)) {
      *numbers.at(key) = whole_number(key, joined(values), key == "cores_per_node" ? 1024 : 65535);
    } else {
      std::vector<std::string> known = {"modules", "memory_per_node"};
      std::ranges::copy(std::views::keys(names), std::back_inserter(known));
      std::ranges::copy(std::views::keys(numbers), std::back_inserter(known));
      fail("there is no key '{}'; {}", key, suggestion(key, known));
    }
  });
  return site;
}

}  // namespace halocline::slurm
