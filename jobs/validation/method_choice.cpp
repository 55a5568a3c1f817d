#include "jobs/validation/method_choice.h"

#include <algorithm>
#include <set>

#include "core/assignment.h"
#include "core/error.h"
#include "core/text.h"
#include "io/config/settings_file.h"
#include "io/fs/paths.h"

namespace halocline::jobs {

MethodChoice::MethodChoice(std::span<const std::string> names) {
  for (const std::string& name : names) {
    if (std::ranges::contains(entries_, name, &Entry::name)) continue;
    const auto* variant = std::ranges::find(kStudyVariants, name, &StudyVariant::name);
    if (variant == kStudyVariants.end()) variant = nullptr;
    const std::string base(variant != nullptr ? variant->method : name);
    const Method& method = find_method(base);
    entries_.push_back({name, &method, Settings(method.settings), variant});
  }
}

MethodChoice::Entry& MethodChoice::named(std::string_view name) {
  std::vector<std::string> names;
  for (Entry& entry : entries_) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  fail("'{}' is not among the chosen methods; {}", name, suggestion(name, names));
}

void MethodChoice::assign(std::string_view assignment) {
  const auto [owner, own_part, key] = Assignment(assignment);
  if (!owner.empty()) return named(owner).settings.assign(own_part);
  std::set<std::string> known;
  for (Entry& entry : entries_) {
    if (std::ranges::contains(entry.settings.all(), key, &Setting::name)) entry.settings.assign(assignment);
    for (const Setting& setting : entry.settings.all()) known.insert(setting.name);
  }
  if (!known.contains(key))
    fail("there is no setting '{}'; {}", key, suggestion(key, std::vector(known.begin(), known.end())));
}

void MethodChoice::read(std::string_view settings_file) {
  const auto [file, method] = io::VariablePath::parse(settings_file);
  if (!method.empty()) return io::read_settings_file(file, named(method).settings);
  const auto adjustable = [](const Entry& entry) { return !entry.settings.all().empty(); };
  if (std::ranges::count_if(entries_, adjustable) != 1)
    fail("say which method {0} is for, as in {0}#{1}", file.string(), entries_.front().name);
  io::read_settings_file(file, std::ranges::find_if(entries_, adjustable)->settings);
}

}  // namespace halocline::jobs
