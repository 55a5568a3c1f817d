#include "io/config/settings_file.h"

#include <algorithm>
#include <format>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "io/config/toml_file.h"

namespace halocline::io {

void read_settings_file(const std::filesystem::path& path, Settings& settings) {
  read_keys(path,
            [&](const std::string& key, const std::vector<std::string>& values) { settings.set(key, joined(values)); });
}

void read_keys(const std::filesystem::path& path,
               const std::function<void(const std::string&, const std::vector<std::string>&)>& use) {
  const toml::table table = read_toml(path);
  toml::source_index line = 0;
  try {
    for (const auto& [key, value] : table) {
      line = key.source().begin.line;
      const std::optional<std::vector<std::string>> values = get_texts(value);
      if (!values) fail("a setting is a number, or a word in quotes");
      use(std::string(key.str()), *values);
    }
  } catch (const Error& error) {
    fail("{}, line {}: {}", path.string(), line, error.what());
  }
}

}  // namespace halocline::io
