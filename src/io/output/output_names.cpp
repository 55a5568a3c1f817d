#include "io/output/output_names.h"

#include <sys/stat.h>

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.h"

namespace halocline::io {
namespace {

/// Each takes this many letters of a time like `2021-03-04T12:00:00`.
constexpr std::array<std::pair<std::string_view, std::size_t>, 3> kFields = {
    {{"{date}", 10}, {"{month}", 7}, {"{year}", 4}}};

std::string name_at(std::string name, std::string_view time) {
  for (const auto& [field, length] : kFields) {
    for (std::size_t place = 0; (place = name.find(field)) != std::string::npos;)
      name.replace(place, field.size(), time.substr(0, length));
  }
  return name;
}

/// The same for all names of one file. Empty if there is none.
std::optional<std::pair<dev_t, ino_t>> get_identity(const std::filesystem::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(std::pair(status.st_dev, status.st_ino)) : std::nullopt;
}

}  // namespace

bool is_pattern(const std::filesystem::path& name) { return name_at(name, "") != name.string(); }

std::vector<OutputFile> output_files(const std::filesystem::path& pattern, const TimeAxis& time, Range dates,
                                     std::span<const std::filesystem::path> inputs) {
  std::set<std::optional<std::pair<dev_t, ino_t>>> taken;
  for (const std::filesystem::path& input : inputs) taken.insert(get_identity(input));
  taken.erase(std::nullopt);
  std::vector<OutputFile> files;
  for (Index date = dates.first; date < dates.last; ++date) {
    const std::string name = name_at(pattern, format_time(time.calendar, time.days[date]));
    if (files.empty() || files.back().path != name) {
      if (taken.contains(get_identity(name))) fail("the output {} is also an input; choose another name", name);
      files.push_back({name, {date, date}});
    }
    files.back().dates.last = date + 1;
  }
  return files;
}

std::filesystem::path output_stem(const std::filesystem::path& pattern) {
  std::filesystem::path directory = pattern.parent_path();
  while (is_pattern(directory)) directory = directory.parent_path();
  return directory / pattern.filename();
}

}  // namespace halocline::io
